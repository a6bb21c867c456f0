"""`dify check` and `dify downgrade`: what would fail in an export, and on which releases."""

from collections.abc import Iterable, Iterator

from msgspec import structs

from promptward.core.errors import unknown
from promptward.core.inspection import Changes, Inspection, Remark
from promptward.core.sentence import edited, sentence
from promptward.core.text import counted
from promptward.integrations.dify.edge_check import edge_problems
from promptward.integrations.dify.export import BASIC_MODES, GRAPH_MODES, Export, Judged, Node, text
from promptward.integrations.dify.features import Feature, features
from promptward.integrations.dify.flow import Flow
from promptward.integrations.dify.model_check import basic_problems, model_problems
from promptward.integrations.dify.releases import NEWEST_DSL, NODES, DifyServer, version, writing
from promptward.integrations.dify.secrets import Mask, find_secrets
from promptward.integrations.dify.variable_check import variable_problems

NOT_CHECKED = sentence(
    "Not checked: whether the server has these plugins, models, credentials and knowledge "
    "bases, and what code nodes and URLs do."
)
SOURCES = sentence(
    "Checked against Dify's source: the import rule, and when nodes and fields arrived, "
    "up to 1.12.1. Not checked against it: what came with 1.13 and later, which may be "
    "incomplete, and the older form of an agent's tool settings. No Dify server was run."
)
_VALIDATES_EDGES = (1, 10, 0)
_SECOND_VERSIONS = ("assigner", "tool", "agent")


def check(export: Export, server: DifyServer | None = None) -> Inspection:
    """Return an export's findings and warnings, on `server` if one is named."""
    flow, secrets = Flow(export), find_secrets(export)
    found = list(_version_problems(export, flow, server))
    if export.mode in GRAPH_MODES:
        runner = server or writing(export.version)
        found += edge_problems(export, flow, not runner or runner.first >= _VALIDATES_EDGES)
        found += [*variable_problems(export, flow), *model_problems(export, flow)]
    elif export.mode in BASIC_MODES:
        found += basic_problems(export)
    for secret in secrets:
        problem = sentence(
            "{what} holds what looks like a secret. Keep it out of shared files.", what=secret.what
        )
        found.append((False, Remark("secret", problem, secret.where, secret.part)))
    mask = Mask(secrets)
    return Inspection(
        findings=presented((remark for fails, remark in found if fails), mask),
        warnings=presented((remark for fails, remark in found if not fails), mask),
        notes=[
            *([sentence("For {name}.", name=server.name), SOURCES] if server else []),
            NOT_CHECKED,
        ],
    )


def presented(remarks: Iterable[Remark], mask: Mask) -> list[Remark]:
    """Return the remarks without repeats, in the file's order, with secrets masked."""
    return [
        structs.replace(remark, message=edited(remark.message, mask), part=mask(remark.part))
        for remark in sorted(dict.fromkeys(remarks), key=lambda remark: remark.where.line)
    ]


def _lacking(node: Node | None, feature: Feature, server: DifyServer) -> Remark:
    """Say what becomes of `feature` on a server that is, or may be, too old for it."""
    outcome = feature.effect if feature.fate == "lost" else sentence("it needs `dify downgrade`")
    on = server.name if version(feature.since) > server.last else sentence("an earlier release")
    problem = sentence(
        "{what} came with Dify {since}. On {on}, {outcome}.",
        what=feature.what,
        since=feature.since,
        on=on,
        outcome=outcome,
    )
    return Remark("unsupported", problem, feature.where, node.name if node else "")


def _unknown_nodes(export: Export, flow: Flow, server: DifyServer | None) -> Iterator[Judged]:
    # The newest releases may well have nodes that are not known here.
    """Yield a problem for each kind or version of node that Dify is not known to have."""
    dsl = version(server.dsl if server else export.version)
    for node in export.nodes.values():
        certain = dsl < version(NEWEST_DSL) and (node.id in flow.live or bool(server))
        number = text(node.data.get("version"))
        if node.kind not in NODES:
            yield (
                certain,
                node.remark("unknown-node", unknown(sentence("node type"), node.kind, NODES)),
            )
        elif number not in ("", "1", "2" if node.kind in _SECOND_VERSIONS else ""):
            strict = bool(server and server.last < (1, 9, 0))  # later ones take their newest
            problem = sentence(
                'there is no version "{number}" of the {kind} node.', number=number, kind=node.kind
            )
            yield strict, node.remark("unknown-node", problem)


def _version_problems(export: Export, flow: Flow, server: DifyServer | None) -> Iterator[Judged]:
    at, written = export.where("version"), export.document.get("version")
    if written and not (isinstance(written, str) and version(written)):
        problem = sentence('the import would fail: "version" must be text, such as "0.3.0".')
        yield True, Remark("version", problem, at)
    elif version(export.version) > version(server.dsl if server else NEWEST_DSL):
        outcome = (
            sentence("{name} asks before importing it", name=server.name)
            if server
            else sentence("it is not known here")
        )
        yield (
            False,
            Remark(
                "version",
                sentence(
                    "the file is DSL {version}, so {outcome}.",
                    version=export.version,
                    outcome=outcome,
                ),
                at,
            ),
        )
    yield from _unknown_nodes(export, flow, server)
    # With no server named, a file that outgrew its own number may be meant for a newer one.
    runner = server or (writing(export.version) if written else None)
    for node, feature in features(export, flow):
        since = version(feature.since)
        if runner and feature.fate != "idle" and since > (server.first if server else runner.last):
            yield bool(server) and since > runner.last, _lacking(node, feature, runner)


def downgrade(export: Export, server: DifyServer) -> Changes:
    """Rewrite `export.document` for `server`, or leave it and list what would be lost."""
    flow, mask, before = Flow(export), Mask(find_secrets(export)), check(export)
    lost = [remark for fails, remark in _unknown_nodes(export, flow, server) if fails]
    warnings = [remark for remark in before.warnings if remark.code == "secret"]
    changes, edits = [], []
    for node, feature in features(export, flow):
        since = version(feature.since)
        if since <= server.first:
            continue
        if since <= server.last:  # only some releases of this DSL version lack it, so it stays
            warnings += [_lacking(node, feature, server)] if feature.fate != "idle" else []
        elif feature.change:
            code = "removed" if feature.fate == "idle" else "rewritten"
            message = sentence(
                "{did} {what}, which came with Dify {since}. ",
                did=sentence("removed") if code == "removed" else sentence("rewrote"),
                what=feature.what,
                since=feature.since,
            )
            part = node.name if node else ""
            changes.append(Remark(code, message + feature.effect, feature.where, part))
            edits.append(feature.change)
        else:
            lost.append(_lacking(node, feature, server))
    notes = [sentence("For {name}.", name=server.name), SOURCES, NOT_CHECKED]
    if lost:
        return Changes(findings=presented(lost, mask), notes=notes)
    for edit in edits:
        edit()
    written = export.document.get("version", "")
    if not isinstance(written, str) or not () < version(export.version) <= version(server.dsl):
        message = sentence(
            "set the version to {dsl}. Dify imports the file without asking.", dsl=server.dsl
        )
        changes.append(Remark("version", message, export.where("version")))
        export.document["version"] = server.dsl
    if faults := [remark for remark in before.findings if remark.code != "version"]:
        message = sentence(
            "the copy keeps {findings} that `dify check` lists.",
            findings=counted(len(faults), "finding"),
        )
        warnings.append(Remark("broken-source", message, faults[0].where))
    changes, warnings = presented(changes, mask), presented(warnings, mask)
    return Changes(changes=changes, warnings=warnings, notes=notes)
