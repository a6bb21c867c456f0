"""Which nodes run, and in what order."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

from promptward.integrations.dify.export import Edge, Export, Node, by_key, mappings, text

CONTAINERS = ("iteration", "loop")
_ROOT = re.compile("start|datasource|trigger-.*", re.DOTALL)


def branches(node: Node) -> set[str]:
    """The handles by which a run can leave `node`."""
    data, found = node.data, {"source"}
    if node.kind == "if-else":
        cases = {text(case.get("case_id")) for case in mappings(data.get("cases"))}
        found = (cases or {"true"}) | {"false"}
    elif node.kind == "question-classifier":
        found = set(by_key(data.get("classes"), "id"))
    elif node.kind == "human-input":
        found = {*by_key(data.get("user_actions"), "id"), "__timeout"}
    if data.get("error_strategy") == "fail-branch":
        found |= {"fail-branch", "success-branch"}
    return found


class Flow:
    """The graph as a run follows it: `live` nodes can be reached, `broken` edges cannot be used."""

    def __init__(self, export: Export) -> None:
        nodes = self._nodes = export.nodes
        handles = {id_: branches(node) for id_, node in nodes.items()}
        self.leaving: dict[str, list[Edge]] = defaultdict(list)  # those that can be followed
        self.broken: list[Edge] = []
        for edge in export.edges:
            whole = edge.target in nodes and edge.handle in handles.get(edge.source, ())
            (self.leaving[edge.source] if whole else self.broken).append(edge)
        self.roots = [node for node in nodes.values() if _ROOT.fullmatch(node.kind)]
        earlier: dict[str, list[str]] = {node.id: [] for node in self.roots}
        waiting = list(earlier)
        while waiting:
            for following in self._next(id_ := waiting.pop()):
                if following not in earlier:
                    waiting.append(following)
                earlier.setdefault(following, []).append(id_)
        self.live = {id_: node for id_, node in nodes.items() if id_ in earlier}
        self.cycle: list[str] = []
        try:
            order = list(TopologicalSorter(earlier).static_order())
        except CycleError as error:
            self.cycle, order = error.args[1], []
        # Sets of nodes are bits: for each node, those that come before it.
        self._index = {id_: index for index, id_ in enumerate(order)}
        self._before = dict.fromkeys(order, 0)
        for id_ in order:
            for other in earlier[id_]:
                self._before[id_] |= self._before[other] | 1 << self._index[other]
        self.forks: list[tuple[Node, set[str]]] = []  # a node, and the nodes it starts together
        for node in self.live.values():
            arms = defaultdict(set)
            for edge in self.leaving[node.id]:
                arms[edge.handle].add(edge.target)
            self.forks += [(node, targets) for targets in arms.values() if len(targets) > 1]

    def _next(self, id_: str) -> list[str]:
        node, targets = self._nodes[id_], [edge.target for edge in self.leaving[id_]]
        inner = text(node.data.get("start_node_id")) if node.kind in CONTAINERS else ""
        return [*targets, inner] if inner in self._nodes else targets

    def precedes(self, first: str, second: str) -> bool:
        """Whether a path leads from one live node to another. Ask only where there is no cycle."""
        return bool(self._before[second] >> self._index[first] & 1)

    def side_by_side(self, one: str, other: str) -> bool:
        """Whether one run may hold both, on parallel arms."""
        return any(self._on(arms, one) and self._on(arms, other) for _, arms in self.forks)

    def _on(self, arms: set[str], id_: str) -> bool:
        return any(arm == id_ or self.precedes(arm, id_) for arm in arms)
