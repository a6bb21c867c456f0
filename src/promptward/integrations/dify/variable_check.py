"""Whether each variable that a node reads will be there."""

import ast
import re
import warnings
from collections.abc import Iterator

from promptward.core.errors import nearest
from promptward.core.sentence import sentence
from promptward.integrations.dify.export import Export, Judged, Node, by_key, mapping, text
from promptward.integrations.dify.flow import Flow
from promptward.integrations.dify.references import (
    REFERENCE,
    Reference,
    is_aggregator,
    messages,
    origin,
    outputs,
    references,
    text_key,
)
from promptward.integrations.dify.releases import version

_SYSTEM = {"files", "user_id", "app_id", "workflow_id", "workflow_run_id", "timestamp"}
_CHAT_ONLY = {"query", "conversation_id", "dialogue_count"}
_UNLISTED_SCOPES = ("rag", "userinput")
_PLUGIN_NODES = ("tool", "agent")
_DECLARES_OUTPUTS = (0, 3, 0)  # later exports may leave a plugin's outputs to the plugin
_PLACEHOLDER = re.compile(r"\{\{ ?#[\w.\-]{1,120}# ?\}\}|\{\{ ?[A-Za-z_]\w{0,29} ?\}\}")
_BUILT_IN = ("{{#context#}}", "{{#histories#}}")


def variable_problems(export: Export, flow: Flow) -> Iterator[Judged]:
    """Yield a problem for each variable that a live node reads and will not get."""
    system = _SYSTEM | (_CHAT_ONLY if export.mode == "advanced-chat" else set())
    given = {id_: outputs(node) for id_, node in export.nodes.items()} | {"sys": system}
    given |= {scope: set(export.variables(scope)) for scope in ("env", "conversation")}
    for node in flow.live.values():
        found = [(read, _problem(node, read, given, export, flow)) for read in references(node)]
        # An aggregator takes the first of its variables that is there, so needs just one.
        starved = is_aggregator(node) and all(p and p[0] for _, p in found)
        for reference, problem in found:
            if problem:
                fails = problem[0] and (reference.needed or starved)
                yield fails, node.remark("missing-variable", problem[1], reference.where)
        if node.kind == "code":
            yield from _arguments(node)
        yield from _unfilled(node)


def _problem(
    node: Node, reference: Reference, given: dict[str, set[str] | None], export: Export, flow: Flow
) -> tuple[bool, str] | None:
    """Return whether a reference surely fails and why, or None if it is sound."""
    if len(reference.selector) < 2:
        return True, sentence("no variable is chosen here.")
    scope, name, *path = origin(reference.selector)
    source, reads = (
        export.nodes.get(scope),
        sentence("it reads {reference}, but", reference=reference),
    )
    if scope not in given:
        return (
            None
            if scope in _UNLISTED_SCOPES
            else (True, sentence('{reads} there is no node "{scope}".', reads=reads, scope=scope))
        )
    if (names := given[scope]) is not None and name not in names:
        if scope == "sys" and name in _CHAT_ONLY:
            # A node copied from a chatflow keeps its memory, which a workflow's editor hides.
            hidden = reference.where.line in mapping(node.data, "memory").lines.values()
            return not hidden, sentence("{reads} only a chatflow has that.", reads=reads)
        meant = nearest(name, names) if len(names) < 200 else None
        hint = sentence(' Did you mean "{match}"?', match=meant) if meant else ""
        plugin = source and source.kind in _PLUGIN_NODES
        certain = not plugin or version(export.version) <= _DECLARES_OUTPUTS
        return certain, sentence(
            '{reads} {node} has no "{name}".{hint}',
            reads=reads,
            node=source.name if source else scope,
            name=name,
            hint=hint,
        )
    if not source:
        return None
    if name == "structured_output" and path:
        schema = mapping(source.data, name, "schema")
        if (fields := mapping(schema, "properties")) and path[0] not in fields:
            return True, sentence(
                '{reads} the schema of {name} has no "{path}".',
                reads=reads,
                name=source.name,
                path=path[0],
            )
    return _order(node, source, flow, reads)


def _order(node: Node, source: Node, flow: Flow, reads: str) -> tuple[bool, str] | None:
    if source.id not in flow.live:
        return True, sentence("{reads} no path leads to {name}.", reads=reads, name=source.name)
    # A container reads its own nodes, and a loop's nodes may read the round before.
    container = flow.live.get(source.parent)
    if container and (container is node or container.kind == "loop"):
        return None
    if flow.cycle or flow.precedes(source.id, node.id) or (source is node and node.kind == "loop"):
        return None
    later = source is node or flow.precedes(node.id, source.id)
    if not later and flow.side_by_side(node.id, source.id):
        return False, sentence(
            "{reads} {name} runs in parallel, and may not have finished.",
            reads=reads,
            name=source.name,
        )
    return True, sentence("{reads} {name} does not run before it.", reads=reads, name=source.name)


def _arguments(node: Node) -> Iterator[Judged]:
    """Yield mismatches between a Python node's variables and its `main`, which is never run."""
    if node.data.get("code_language") != "python3":
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            body = ast.parse(text(node.data.get("code"))).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # Dify's Python may be newer than this one
    mains = [each for each in body if isinstance(each, ast.FunctionDef) and each.name == "main"]
    if not mains or mains[-1].decorator_list:
        return
    signature, bound = mains[-1].args, by_key(node.data.get("variables"), "variable")
    for argument in signature.args[: len(signature.args) - len(signature.defaults)]:
        if argument.arg not in bound:
            problem = sentence(
                'main() needs "{arg}", which is not among the node\'s variables.', arg=argument.arg
            )
            yield True, node.remark("missing-variable", problem)
    taken = {argument.arg for argument in signature.args + signature.kwonlyargs}
    for name, each in bound.items():
        if name not in taken and not signature.kwarg:
            problem = sentence('main() does not take the node\'s variable "{name}".', name=name)
            yield True, node.remark("missing-variable", problem, each.where)


def _unfilled(node: Node) -> Iterator[Judged]:
    for message in messages(node):
        written = text(message.get("text")) if text_key(message) == "text" else ""
        for found in dict.fromkeys(_PLACEHOLDER.findall(written)):
            if found not in _BUILT_IN and not REFERENCE.fullmatch(found):
                problem = sentence(
                    "{found} is not filled in: the model reads it as it stands.", found=found
                )
                yield False, node.remark("literal-placeholder", problem, message.where)
