"""Tokens as a tree."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from promptward.templates.string_template.tokens import Token

MAX_DEPTH = 40
FUNCTIONS = ("first", "last", "rest", "trunc", "strip", "trim", "length", "strlen", "reverse")


class Tree(NamedTuple):
    kind: str
    token: Token
    parts: Sequence["Tree"] = ()


class Invalid(Exception):
    """StringTemplate would refuse the text, from the tag that `token` opens."""

    def __init__(self, token: Token) -> None:
        self.token = token


class Unsupported(Invalid):
    """The text is past what promptward renders."""


def arguments(subtemplate: Tree) -> list[str]:
    return subtemplate.token.text.replace(",", " ").split()


def free_names(node: Tree, bound: frozenset[str] = frozenset()) -> Iterator[Token]:
    """Each use of a variable that the caller has to give."""
    if node.kind == "name" and node.token.text not in bound:
        yield node.token
    if node.kind == "subtemplate":
        bound |= {*arguments(node), "i", "i0"}
    for part in node.parts:
        yield from free_names(part, bound)


class Parser:
    """Builds a tree from tokens. Raises Invalid where StringTemplate would refuse them."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = [token for token in tokens if token.kind != "dropped"]
        self._at = self._depth = 0
        self._tag = self._tokens[0]

    def parse(self) -> Tree:
        block = self._block()
        if self._sees("open") or self._sees("indent", "open"):  # a stray {else} or {endif}
            self._tag = self._next
        self._need("end")
        return block

    @property
    def _next(self) -> Token:
        return self._tokens[self._at]

    def _sees(self, *kinds: str) -> bool:
        return tuple(t.kind for t in self._tokens[self._at : self._at + len(kinds)]) == kinds

    def _take(self, *kinds: str) -> Token | None:
        if not self._sees(*kinds):
            return None
        self._at += len(kinds)
        return self._tokens[self._at - len(kinds)]

    def _need(self, *kinds: str) -> Token:
        if token := self._take(*kinds):
            return token
        raise Invalid(self._tag)

    def _deeper(self) -> None:
        """Count one more level of brackets or chained links. Raises past MAX_DEPTH."""
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Unsupported(self._tag)

    def _tag_is(self, keyword: str) -> Token | None:
        return self._take("open", keyword) or self._take("indent", "open", keyword)

    def _block(self) -> Tree:
        first, parts, depth = self._next, list[Tree](), self._depth
        self._deeper()
        while not self._block_ends():
            if self._next.starts_line and (
                self._take("comment", "newline") or self._take("indent", "comment", "newline")
            ):
                continue
            if start := self._tag_is("if"):
                parts.append(self._branches(start))
            elif indent := self._take("indent"):
                parts.append(Tree("indent", indent, self._single()))
            else:
                parts += self._single()
        self._depth = depth
        return Tree("block", first, parts)

    def _block_ends(self) -> bool:
        ends = (["end"], ["}"], ["open", "elseif"], ["open", "else"], ["open", "endif"])
        return any(self._sees(*end) or self._sees("indent", *end) for end in ends)

    def _single(self) -> list[Tree]:
        if self._take("comment"):
            return []
        if token := self._take("text") or self._take("newline"):
            return [Tree(token.kind, token)]
        self._tag = tag = self._need("open")
        value = self._expression()
        options = self._several(self._option) if self._take(";") else []
        self._need("close")
        return [Tree("write", tag, [value, *options])]

    def _several(self, read: Callable[[], Tree], between: str = ",") -> list[Tree]:
        nodes = [read()]
        while self._take(between):
            nodes.append(read())
        return nodes

    def _option(self) -> Tree:
        name = self._need("name")
        if name.text == "anchor":
            raise Unsupported(self._tag)
        return Tree("option", name, [self._operand()] if self._take("=") else [])

    def _branches(self, start: Token) -> Tree:
        """Conditions and blocks in turn; a last block on its own is the `else`."""
        self._tag, parts, indented = start, list[Tree](), False
        while not parts or self._tag_is("elseif"):
            self._need("(")
            parts.append(self._either())
            self._need(")", "close")
            indented = indented if len(parts) > 1 else not self._sees("newline")
            parts.append(self._block())
        if self._tag_is("else"):
            self._need("close")
            parts.append(self._block())
        self._tag = start
        if not self._tag_is("endif"):
            raise Invalid(start)
        self._need("close")
        if self._next.line != start.line:
            self._take("newline")
        node = Tree("if", start, parts)
        return Tree("indent", start, [node]) if indented and start.kind == "indent" else node

    def _either(self) -> Tree:
        return Tree("or", self._next, self._several(self._both, "||"))

    def _both(self) -> Tree:
        return Tree("and", self._next, self._several(self._negated, "&&"))

    def _negated(self) -> Tree:
        negations, first, depth = 0, self._next, self._depth
        while self._take("!"):
            negations += 1
        if self._take("("):
            self._deeper()
            value = self._either()
            self._need(")")
        else:
            value = self._member()
        self._depth = depth
        return Tree("not", first, [value]) if negations % 2 else value

    def _expression(self) -> Tree:
        depth, values = self._depth, self._several(self._member)
        value = values[0]
        if len(values) > 1:
            value = Tree("zip", self._need(":"), [*values, self._applied()])
        while colon := self._take(":"):
            self._deeper()
            templates = [self._applied()] if len(values) > 1 else self._several(self._applied)
            value = Tree("map", colon, [value, *templates])
        self._depth = depth
        return value

    def _operand(self) -> Tree:
        value = self._member()
        colon = self._take(":")
        return Tree("map", colon, [value, self._applied()]) if colon else value

    def _applied(self) -> Tree:
        if self._sees("name", "(") or self._sees("("):
            raise Unsupported(self._tag)
        start = self._need("{")
        body = self._block()
        self._take("indent")
        self._need("}")
        return Tree("subtemplate", start, [body])

    def _member(self) -> Tree:
        depth = self._depth
        self._deeper()
        value = self._primary()
        while dot := self._take("."):
            self._deeper()
            key = self._primary() if self._sees("(") else Tree("string", self._need("name"))
            value = Tree("property", dot, [value, key])
        self._depth = depth
        return value

    def _primary(self) -> Tree:
        token = self._next
        if token.text in FUNCTIONS and self._take("name", "("):
            node = Tree("call", token, [self._expression()])
            self._need(")")
        elif self._sees("name", "(") or self._sees("@", "name") or self._sees("super", "."):
            raise Unsupported(self._tag)
        elif token.kind in ("name", "string", "true", "false"):
            node = Tree(token.kind, self._need(token.kind))
        elif self._take("("):
            node = Tree("str", token, [self._expression()])
            self._need(")")
        elif self._take("["):
            node = Tree("list", token, [] if self._sees("]") else self._several(self._item))
            self._need("]")
        else:
            node = self._applied()
        return node

    def _item(self) -> Tree:
        return Tree("null", self._next) if self._next.kind in (",", "]") else self._operand()
