"""Whether a run can get from the start to an answer."""

from collections.abc import Iterator

from promptward.core.inspection import Remark
from promptward.core.sentence import sentence
from promptward.core.text import listed
from promptward.integrations.dify.export import Edge, Export, Judged, Node, text
from promptward.integrations.dify.flow import CONTAINERS, Flow, branches
from promptward.integrations.dify.references import is_aggregator, references

_OPTIONAL = {"success-branch", "__timeout"}


def edge_problems(export: Export, flow: Flow, validates: bool) -> Iterator[Judged]:
    """Yield the graph's faults. A server that `validates` refuses even an unused broken edge."""
    for twin in export.twins:
        yield (
            True,
            twin.remark("duplicate-id", sentence("a later node has the same id, and replaces it.")),
        )
    if not flow.roots:
        yield (
            True,
            Remark("no-start", sentence("there is no start node."), export.where("workflow")),
        )
        return
    for edge in flow.broken:
        yield _broken(edge, export, flow, validates)
    if flow.cycle:
        names = [export.nodes[id_].name for id_ in flow.cycle]
        problem = sentence("the edges go round in a circle: {names}.", names=listed(names, 8))
        yield True, export.nodes[flow.cycle[0]].remark("cycle", problem)
    for node in flow.live.values():
        if node.kind in CONTAINERS and text(node.data.get("start_node_id")) not in export.nodes:
            yield (
                True,
                node.remark(
                    "broken-edge",
                    sentence("the {kind}'s first node does not exist.", kind=node.kind),
                ),
            )
    yield from _endings(export, flow)


def _broken(edge: Edge, export: Export, flow: Flow, validates: bool) -> Judged:
    source, target = export.nodes.get(edge.source), export.nodes.get(edge.target)
    runs, cut_off = edge.source in flow.live, bool(target) and edge.target not in flow.live
    if not source:
        fails = validates or cut_off
        problem = sentence(
            'an edge comes from the node "{source}", which does not exist.', source=edge.source
        )
    elif not target:
        fails = validates or runs
        problem = sentence(
            'an edge leads to the node "{target}", which does not exist.', target=edge.target
        )
    else:
        fails = runs and cut_off
        problem = sentence(
            'the edge to {name} is never followed: it leaves by "{handle}", and the node '
            "has only {branches}.",
            name=target.name,
            handle=edge.handle,
            branches=listed(sorted(branches(source))) or "no branch",
        )
    node = source or target
    return fails, Remark("broken-edge", problem, edge.where, node.name if node else "")


def _endings(export: Export, flow: Flow) -> Iterator[Judged]:
    """Yield problems with runs that reach no answer, and nodes that no run reaches."""
    kind = "answer" if export.mode == "advanced-chat" else "end"
    endings = [node for node in export.nodes.values() if node.kind == kind]
    if not any(node.id in flow.live for node in endings):
        started = [root for root in flow.roots if root.kind == "start"]
        if endings or started:  # a triggered workflow has nobody to answer
            root, problem = (
                (started or flow.roots)[0],
                sentence("no path leads to an {kind} node.", kind=kind),
            )
            yield bool(endings) or kind == "answer", root.remark("no-output", problem)
    for node in export.nodes.values():
        live = node.id in flow.live
        if (node.parent and node.parent not in flow.live) or (live and not is_aggregator(node)):
            continue
        if last := _dead_end_before(node, flow):
            problem = sentence(
                "it reads {name}, where a run stops: the edge between them is missing.",
                name=last.name,
            )
            yield True, node.remark("broken-edge", problem)
        elif not live:
            yield (
                False,
                node.remark("unreachable", sentence("no path leads here, so it never runs.")),
            )
    for node, handle in _stops(flow, kind) if endings and not flow.cycle else ():
        by = "" if handle == "source" else sentence(' by the branch "{handle}"', handle=handle)
        problem = sentence(
            "a run that leaves it{by} stops with no {result}.",
            by=by,
            result="output" if kind == "end" else kind,
        )
        yield False, node.remark("dead-end", problem)


def _stops(flow: Flow, ending: str) -> Iterator[tuple[Node, str]]:
    """Yield each branch that leads nowhere, unless an ending runs before or beside it."""
    endings = [node.id for node in flow.live.values() if node.kind == ending]
    for node in flow.live.values():
        if node.parent or node.kind == ending:
            continue
        unused = branches(node) - {edge.handle for edge in flow.leaving[node.id]} - _OPTIONAL
        if unused and not any(
            flow.precedes(other, node.id) or flow.side_by_side(other, node.id) for other in endings
        ):
            yield from ((node, handle) for handle in sorted(unused))


def _dead_end_before(node: Node, flow: Flow) -> Node | None:
    """Return a node that `node` reads and that has no way out, which suggests a lost edge."""
    for reference in references(node):
        source = flow.live.get(reference.selector[0]) if reference.selector else None
        if not source or source.parent or flow.leaving[source.id] or source.kind == "answer":
            continue
        if source.id == node.parent:
            continue
        if node.id not in flow.live or not (flow.cycle or flow.side_by_side(source.id, node.id)):
            return source
    return None
