"""One version of one folder's modules, imported apart from every other folder's.

The modules live under a private package name. Each gets an `__import__` that looks in the folder
first, so `import helper` finds the file beside it, even from inside a function that runs later.
"""

import ast
import builtins
import importlib
import sys
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from itertools import count
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

_NUMBERS = count(1)


class CodeFolder:
    """The modules of the folder at `path`, as they were when each was first read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._sources: dict[Path, bytes] = {}
        self._reached: dict[str, dict[str, bytes]] = {}
        self._package = f"_promptward_user_{next(_NUMBERS)}"
        self.builtins = vars(builtins) | {"__import__": self._import_statement}
        self._importlib = ModuleType("importlib")
        vars(self._importlib).update(
            import_module=self.import_module, __getattr__=lambda name: getattr(importlib, name)
        )
        spec = ModuleSpec(self._package, None, is_package=True)
        spec.submodule_search_locations = [str(path)]
        sys.modules[self._package] = module_from_spec(spec)
        _FINDER.folders[self._package] = self
        if _FINDER not in sys.meta_path:
            sys.meta_path.insert(0, _FINDER)
        importlib.invalidate_caches()

    def source(self, file: Path) -> bytes:
        if file not in self._sources:
            self._sources[file] = file.read_bytes()
        return self._sources[file]

    def is_current(self) -> bool:
        """Whether every file that was read is still as it was."""
        try:
            return all(file.read_bytes() == was for file, was in list(self._sources.items()))
        except OSError:
            return False

    def holds(self, module: str) -> bool:
        """Whether importing `module` means a file of this folder."""
        top = module.partition(".")[0]
        if not top or top == "promptward" or top in sys.stdlib_module_names:
            return False
        if (self.path / f"{top}.py").is_file() or (self.path / top / "__init__.py").is_file():
            return True
        # As in Python, a plain directory gives way to an installed package.
        spec = PathFinder.find_spec(top, [str(self.path)])
        if spec is None or spec.origin:
            return spec is not None
        installed = PathFinder.find_spec(top)
        if installed and installed.origin:
            return False
        return next((self.path / top).rglob("*.py"), None) is not None

    def reached_from(self, module: str) -> dict[str, bytes]:
        """The source of `module` and of all that it imports from this folder, by relative path."""
        if module not in self._reached:
            found: dict[str, bytes] = {}
            waiting = [module]
            while waiting:
                for file in self._files(waiting.pop()):
                    inside = file.relative_to(self.path)
                    if inside.as_posix() not in found:
                        found[inside.as_posix()] = self.source(file)
                        waiting += _imported_names(self.source(file), inside.parent.parts)
            self._reached[module] = found
        return self._reached[module]

    def _files(self, module: str) -> Iterator[Path]:
        """The files that importing `module` runs: its packages' and its own."""
        if self.holds(module):
            place = self.path
            for part in module.split("."):
                yield from filter(
                    Path.is_file, [place / part / "__init__.py", place / f"{part}.py"]
                )
                place /= part

    def import_module(self, name: str, package: str | None = None) -> ModuleType:
        own = f"{self._package}.{name}" if self.holds(name) else name
        return importlib.import_module(own, package)

    def _import_statement(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        top = name.partition(".")[0]
        if level == 0 and self.holds(name):
            module = builtins.__import__(f"{self._package}.{name}", globals, locals, fromlist)
            return module if fromlist else sys.modules[f"{self._package}.{top}"]
        module = builtins.__import__(name, globals, locals, fromlist, level)
        return self._importlib if module is importlib else module


def _imported_names(source: bytes, package: tuple[str, ...]) -> Iterator[str]:
    """Every module that `source` may import, inside functions too."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # importing it will report that
        return
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names, level=level):
                base = package[: len(package) - level + 1] if level else ()
                for alias in names:
                    yield ".".join(filter(None, [*base, module, alias.name.strip("*")]))
            case ast.Call(
                func=ast.Name(id="import_module") | ast.Attribute(attr="import_module"),
                args=[ast.Constant(value=str(name))],
            ):
                yield name


class _FolderLoader(SourceFileLoader):
    """Skips cached bytecode, which misses an edit of the same length made within a second."""

    folder: CodeFolder

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.folder.source(Path(self.path)), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self.folder.builtins
        super().exec_module(module)


class _FolderFinder:
    def __init__(self) -> None:
        self.folders: dict[str, CodeFolder] = {}  # by private package name

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if not (folder := self.folders.get(name.partition(".")[0])):
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            loader = _FolderLoader(name, spec.origin)
            loader.folder, spec.loader = folder, loader
        return spec


_FINDER = _FolderFinder()
