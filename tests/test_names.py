"""A reader who has learnt what a type's name means never meets it meaning something else."""

import ast
from collections import defaultdict
from pathlib import Path

import promptward

PACKAGE = Path(promptward.__file__).parent


def type_names(module):
    """The classes that a module defines, and its aliases such as `Mode = Literal[...]`."""
    for node in ast.parse(module.read_bytes()).body:
        if isinstance(node, ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Subscript | ast.BinOp):
            name = ast.unparse(node.targets[0])
            if name[0].isupper() and not name.isupper():
                yield name


def test_no_two_types_share_a_name():
    homes = defaultdict(list)
    for module in PACKAGE.rglob("*.py"):
        path = module.relative_to(PACKAGE)
        if path.parts[0] != "examples":
            for name in type_names(module):
                homes[name].append(path.as_posix())
    assert homes["Run"]
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
