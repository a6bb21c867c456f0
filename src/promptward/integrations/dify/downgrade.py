"""An export rewritten for an older Dify, unless that would lose behaviour."""

from promptward.core.inspection import Changes, Remark
from promptward.core.text import counted
from promptward.integrations.dify.check import (
    NOT_CHECKED,
    SOURCES,
    check,
    lacking,
    presented,
    unknown_nodes,
)
from promptward.integrations.dify.export import Export
from promptward.integrations.dify.features import features
from promptward.integrations.dify.flow import Flow
from promptward.integrations.dify.releases import Server, version
from promptward.integrations.dify.secrets import Mask, find_secrets


def downgrade(export: Export, server: Server) -> Changes:
    """Changes `export.document` in place, if there are no findings."""
    flow, mask, before = Flow(export), Mask(find_secrets(export)), check(export)
    lost = [remark for fails, remark in unknown_nodes(export, flow, server) if fails]
    warnings = [remark for remark in before.warnings if remark.code == "secret"]
    changes, edits = [], []
    for node, feature in features(export, flow):
        since = version(feature.since)
        if since <= server.first:
            continue
        if since <= server.last:  # only some releases of this DSL version lack it, so it stays
            warnings += [lacking(node, feature, server)] if feature.fate != "idle" else []
        elif feature.change:
            code, did = ("removed",) * 2 if feature.fate == "idle" else ("rewritten", "rewrote")
            message = f"{did} {feature.what}, which came with Dify {feature.since}. "
            part = node.name if node else ""
            changes.append(Remark(code, message + feature.effect, feature.where, part))
            edits.append(feature.change)
        else:
            lost.append(lacking(node, feature, server))
    notes = [f"For {server.name}.", SOURCES, NOT_CHECKED]
    if lost:
        return Changes(findings=presented(lost, mask), notes=notes)
    for edit in edits:
        edit()
    written = export.document.get("version", "")
    if not isinstance(written, str) or not () < version(export.version) <= version(server.dsl):
        message = f"set the version to {server.dsl}. Dify imports the file without asking."
        changes.append(Remark("version", message, export.where("version")))
        export.document["version"] = server.dsl
    if faults := [remark for remark in before.findings if remark.code != "version"]:
        message = f"the copy keeps {counted(len(faults), 'finding')} that `dify check` lists."
        warnings.append(Remark("broken-source", message, faults[0].where))
    return Changes(
        changes=presented(changes, mask), warnings=presented(warnings, mask), notes=notes
    )
