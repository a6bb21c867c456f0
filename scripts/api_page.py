"""Rewrite docs/api.md from the public names' own signatures and docstrings.

python scripts/api_page.py
"""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path

import promptward
from promptward.core import options

PAGE = Path(__file__).resolve().parents[1] / "docs/api.md"
HEAD = """\
# Python API

<!-- Written by scripts/api_page.py from the docstrings. -->

Every name here comes from `import promptward`. [Commands and Python](commands.md#from-python) has examples. `File` is a path, as text or a `Path`.
"""  # noqa: E501
OPTION_SETS = (
    options.SuiteOptions,
    options.CallOptions,
    options.Options,
    options.CompareOptions,
    options.LogOptions,
    options.ShadowOptions,
)
WIDTH = 96


def parsed(thing: object) -> tuple[ast.AST, list[str]]:
    source = textwrap.dedent(inspect.getsource(inspect.unwrap(thing)))
    return ast.parse(source).body[0], source.splitlines()


def signature(node: ast.FunctionDef | ast.AsyncFunctionDef) -> str:
    waits = "async " if isinstance(node, ast.AsyncFunctionDef) else ""
    line = f"{waits}def {node.name}({ast.unparse(node.args)}) -> {ast.unparse(node.returns)}"
    return textwrap.fill(line, WIDTH, subsequent_indent="    ", break_on_hyphens=False)


def function_entry(name: str) -> str:
    function = getattr(promptward, name)
    code = signature(parsed(function)[0])
    return f"### `{name}`\n\n```text\n{code}\n```\n\n{inspect.getdoc(function)}\n"


def members(kind: type) -> Iterator[tuple[str, str]]:
    """Each public field, property and method of the class itself, with what is said of it."""
    node, lines = parsed(kind)
    for member in node.body:
        if isinstance(member, ast.AnnAssign) and not member.target.id.startswith("_"):
            comment = lines[member.end_lineno - 1].partition("  # ")[2]
            yield f"{member.target.id}: {ast.unparse(member.annotation)}", comment
        elif isinstance(member, ast.FunctionDef | ast.AsyncFunctionDef) and member.name[0] != "_":
            takes = ast.unparse(member.args).removeprefix("self").removeprefix("cls").strip(", ")
            is_property = any("property" in ast.unparse(d) for d in member.decorator_list)
            shape = ":" if is_property else f"({takes}) ->"
            said = " ".join((ast.get_docstring(member) or "").split())
            yield f"{member.name}{shape} {ast.unparse(member.returns)}", said


def table(heading: str, rows: list[tuple[str, str]]) -> str:
    cells = [[f"`{name}`", said] for name, said in rows]
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in cells]
    return "\n".join([f"\n| {heading} | |", "|---|---|", *lines, ""]) if rows else ""


def class_entry(name: str) -> str:
    kind = getattr(promptward, name)
    bases = [base.__name__ for base in kind.__bases__ if base.__name__ in promptward.__all__]
    extends = "".join(f" It extends [`{base}`](#{base.lower()})." for base in bases)
    own = [row for base in reversed(kind.__mro__) if is_own(base, kind) for row in members(base)]
    return f"### `{name}`\n\n{inspect.getdoc(kind)}{extends}\n{table('Member', own)}"


def is_own(base: type, kind: type) -> bool:
    """Whether the members of `base` are listed with `kind`, since it has no entry of its own."""
    ours = base.__module__.startswith("promptward.")
    return ours and (base is kind or base.__name__ not in promptward.__all__)


def options_entry(kind: type) -> str:
    bases = [getattr(options, base.id, dict) for base in parsed(kind)[0].bases]
    bases = [base for base in bases if base in OPTION_SETS]
    inherited = {name for base in bases for name in base.__annotations__}
    rows = [(o.name, o.flag.help) for o in options.declared(kind) if o.name not in inherited]
    also = "".join(f" It includes `{base.__name__}`." for base in bases)
    return f"### `{kind.__name__}`\n\n{inspect.getdoc(kind)}{also}\n{table('Argument', rows)}"


def page() -> str:
    names = sorted(promptward.__all__)
    return "\n".join(
        [
            HEAD,
            "## Functions\n",
            *(function_entry(name) for name in names if name.islower()),
            "## Options\n\nKeyword arguments that functions share, each also a command's flag.\n",
            *map(options_entry, OPTION_SETS),
            "## Types\n",
            *(class_entry(name) for name in names if not name.islower()),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
