"""The documents that Spring Boot loads for some profiles, in its order of precedence."""

import glob
import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from promptward.core.errors import InputError, Where
from promptward.core.inspection import Remark
from promptward.core.sentence import sentence
from promptward.files.text import locate, read_bytes, shown
from promptward.integrations.spring.documents import EXTENSIONS, Document, Value, relaxed
from promptward.integrations.spring.placeholders import Filled
from promptward.integrations.spring.profiles import matches, names_in
from promptward.integrations.spring.project import Project

log = logging.getLogger(__name__)

MAX_IMPORT_DEPTH = 32
DEFAULT = "default"

_ON_PROFILE = "spring.config.activate.on-profile"
_ON_PLATFORM = "spring.config.activate.on-cloud-platform"
_ACTIVE, _INCLUDE = "spring.profiles.active", "spring.profiles.include"
_DEFAULT, _GROUP = "spring.profiles.default", "spring.profiles.group."
_REMOTE_KEYS = ("spring.cloud.nacos.config.", "spring.cloud.config.", "nacos.config.", "apollo.")
_PREFIX = re.compile(r"(?!classpath\*?:|file:)(\w{2,}):")
_HINTS = re.compile(r"(?:\[[^\[\]]*\]){0,4}$")

_Loaded = tuple[list[Document], list[Document]]  # from plain files, and from profiles' files


class _Source(NamedTuple):
    """A file that may exist, and may have a variant for each profile."""

    path: Path
    encoding: str = ""
    kind: str = ""

    def of(self, profile: str) -> "_Source":
        name = f"{self.path.stem}-{profile}{self.path.suffix}"
        return self._replace(path=locate(self.path.parent, name))


def _in_folder(folder: Path) -> list[_Source]:
    return [_Source(folder / f"application{extension}") for extension in EXTENSIONS]


class Environment:
    """What Spring Boot loads for the `chosen` profiles; with None, before it knows them."""

    def __init__(
        self, project: Project, chosen: Sequence[str] | None, unlisted: Sequence[Path] = ()
    ) -> None:
        self.project = project
        self.failures: list[Remark] = []  # each stops the application from starting
        self.gaps: list[Remark] = []  # what cannot be known from the files
        self.mentioned: dict[str, None] = {}  # every profile that a file or document is for
        self.profiles = [] if chosen is None else Environment(project, None).expanded(chosen)
        self._loaded: set[Path] = set()
        self._seen: list[Document] = []
        self.documents: list[Document] = []  # from the weakest
        for folders in project.search_groups():
            plain, specific = self._load([s for f in folders for s in _in_folder(f)], 0)
            self.documents += plain + specific
        self._find_remote_settings()
        loaded_by_code = self._annotated()
        plain, specific = self._load([_Source(path) for path in unlisted], 0)
        self.documents = plain + specific + loaded_by_code + self.documents

    def get(self, key: str) -> list[Value]:
        """The strongest value, or all the items of the strongest list."""
        for document in reversed(self.documents):
            if values := document.get(key):
                return values
        return []

    def filled(self, value: Value) -> Filled:
        return Filled(value, self.documents)

    def names(self, values: list[Value]) -> list[str]:
        listed = ",".join(Filled(value, self.documents or self._seen).text for value in values)
        return [name.strip() for name in listed.split(",") if name.strip()]

    def active(self) -> list[str]:
        return self.names(self.get(_ACTIVE))

    def included(self) -> list[str]:
        return [name for each in self.documents[::-1] for name in self.names(each.get(_INCLUDE))]

    def groups(self) -> dict[str, list[str]]:
        keys = [key for each in self.documents for key in each.exact if key.startswith(_GROUP)]
        heads = [key.partition("[")[0] for key in keys]
        return {head.removeprefix(_GROUP): self.names(self.get(head)) for head in heads}

    def expanded(self, chosen: Sequence[str]) -> list[str]:
        """Return `chosen` with included profiles and groups' members, from the weakest."""
        named = [*self.included(), *(name for name in chosen if name != DEFAULT)]
        waiting = (named or self.names(self.get(_DEFAULT)) or [DEFAULT])[::-1]
        groups, found = self.groups(), dict[str, None]()
        while waiting:
            if (name := waiting.pop()) not in found:
                found[name] = None
                waiting += groups.get(name, [])[::-1]
        return list(found)

    def applies(self, document: Document) -> bool:
        if platform := document.get(_ON_PLATFORM):
            message = sentence("a document for one cloud platform was left out.")
            self.gaps.append(Remark("cloud-platform", message, platform[0].where))
            return False
        condition = document.get(_ON_PROFILE) or document.get("spring.profiles")
        if not (expressions := self.names(condition)):
            return True
        self.mentioned |= dict.fromkeys(name for each in expressions for name in names_in(each))
        results = [matches(each, self.profiles, condition[0].where) for each in expressions]
        return bool(self.profiles) and any(results)

    def _load(self, sources: list[_Source], depth: int) -> _Loaded:
        """What `sources` and their imports hold, and then what their profiles' files do."""
        plain, specific, imported = list[Document](), list[Document](), list[Document]()
        for source in sources:
            own, variants = self._read(source, depth, for_profile=False)
            plain += own
            imported += variants
            stem, suffix = source.path.stem, source.path.suffix
            for path in sorted(source.path.parent.glob(f"{glob.escape(stem)}-?*{suffix}")):
                self.mentioned[path.name[len(stem) + 1 :].removesuffix(suffix)] = None
        for profile in self.profiles:
            for source in sources:
                own, variants = self._read(source.of(profile), depth, for_profile=True)
                specific += own + variants
        return plain, specific + imported

    def _read(self, source: _Source, depth: int, for_profile: bool) -> _Loaded:
        plain, specific = list[Document](), list[Document]()
        if not source.path.is_file() or source.path.resolve() in self._loaded:
            return plain, specific
        self._loaded.add(source.path.resolve())
        log.debug("loading %s for the profiles %s", source.path, self.profiles)
        documents = self.project.documents(*source)
        self._seen += [each for each in documents if not each.get(_ON_PROFILE)]
        for document in documents:
            self._refuse_misplaced_keys(document, for_profile)
            if self.applies(document):
                own, variants = self._imports(document, depth)
                plain += [document, *own]
                specific += variants
        return plain, specific

    def _refuse_misplaced_keys(self, document: Document, for_profile: bool) -> None:
        for value in document.get("spring.profiles")[:1]:
            if value.text:
                message = sentence(
                    "Spring Boot 3 does not start with this key. Use {on_profile}.",
                    on_profile=_ON_PROFILE,
                )
                self.failures.append(Remark("invalid-key", message, value.where, value.key))
        banned = [_ACTIVE, _INCLUDE, _DEFAULT] if for_profile or document.get(_ON_PROFILE) else []
        for value in [value for key in banned for value in document.get(key)[:1]]:
            message = sentence(
                "Spring Boot does not start with this key in a profile's own settings."
            )
            self.failures.append(Remark("invalid-key", message, value.where, value.key))

    def _imports(self, document: Document, depth: int) -> _Loaded:
        plain, sources = list[Document](), list[_Source]()
        for value in document.get("spring.config.import"):
            if depth >= MAX_IMPORT_DEPTH:
                raise InputError(
                    sentence("imports nest over {most} deep.", most=MAX_IMPORT_DEPTH), value.where
                )
            filled = Filled(value, self._seen)
            for location in filter(None, map(str.strip, re.split("[,;]", filled.text))):
                bare = location.removeprefix("optional:")
                prefix = _PREFIX.match(bare)
                if prefix and prefix[1] == "configtree" and (tree := self._tree(bare)):
                    plain.append(tree)
                elif prefix or filled.unresolved:  # an address may hold a password
                    what = (
                        sentence("{prefix}: import", prefix=prefix[1])
                        if prefix
                        else sentence("import with a placeholder")
                    )
                    message = sentence(
                        "the {what} was not read, and may override any value shown.", what=what
                    )
                    self.gaps.append(Remark("unread-source", message, value.where))
                else:
                    sources += self._located(bare, document, value, needed=bare == location)
        own, specific = self._load(sources, depth + 1)
        return plain + own, specific

    def _located(self, location: str, by: Document, value: Value, needed: bool) -> list[_Source]:
        name = _HINTS.sub("", location, count=1)
        hints = location[len(name) :]
        encoding, kind = re.search(r"encoding=([\w-]+)", hints), re.search(r"\.\w+", hints)
        path = self.project.find(name, by.path.parent)
        if needed and not path.exists():
            message = sentence(
                'Spring Boot does not start without {path}. Add it, or "optional:".',
                path=shown(path),
            )
            self.failures.append(Remark("missing-import", message, value.where))
        if name.endswith("/"):
            return _in_folder(path)
        return [_Source(path, encoding[1] if encoding else "", kind[0] if kind else "")]

    def _tree(self, location: str) -> Document | None:
        """Read a folder with a file for each key. None if it is absent or outside the project."""
        folder = self.project.find(f"file:{location.partition(':')[2]}", self.project.root)
        if not (folder.is_dir() and self.project.holds(folder)):
            return None
        values = []
        for path in sorted(path for path in folder.rglob("*") if path.is_file()):
            text = read_bytes(path).decode(errors="replace")
            text = text.removesuffix("\n") if text.count("\n") == 1 else text
            values.append(Value(".".join(path.relative_to(folder).parts), text, Where(shown(path))))
        return Document(folder, values)

    def _annotated(self) -> list[Document]:
        active = Value(_ACTIVE, ",".join(self.profiles[-1:]), Where())
        known, found = [*self.documents, Document(Path(), [active])], list[Document]()
        for source in self.project.property_sources:
            location = Filled(Value("", source.location, source.where), known).text
            path = self.project.find(location, self.project.classpath)
            if path.is_file():
                self._loaded.add(path.resolve())
                found += self.project.documents(path, source.encoding)
        return found

    def _find_remote_settings(self) -> None:
        paths = [self.project.classpath / f"bootstrap{extension}" for extension in EXTENSIONS]
        early = [each for path in paths if path.is_file() for each in self.project.documents(path)]
        for document in [*early, *self.documents]:
            for value in document.exact.values():
                if relaxed(value.key).startswith(_REMOTE_KEYS):
                    message = sentence(
                        "a configuration server was not asked, and may override any value."
                    )
                    self.gaps.append(Remark("unread-source", message, value.where))
                    return
