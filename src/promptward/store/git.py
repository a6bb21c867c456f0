"""Reading a git repository. Nothing here changes its working tree, index or references."""

import getpass
import os
import re
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from promptward.core.errors import InputError, nearest
from promptward.core.sentence import sentence

_SHALLOW = sentence(
    "This is a shallow clone. Run `git fetch --unshallow origin "
    '"+refs/heads/*:refs/remotes/origin/*"`, or clone in full: `fetch-depth: 0` for '
    "actions/checkout, `GIT_DEPTH: 0` in GitLab CI."
)


def _git(folder: Path, *arguments: str, given: bytes = b"", index: Path | None = None) -> bytes:
    """Run git and return what it prints. Raises InputError with its complaint."""
    environment = os.environ | {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
    if index:
        environment["GIT_INDEX_FILE"] = str(index)
    command = ["git", "-c", "core.splitIndex=false", "-c", "core.longpaths=true", *arguments]
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, input=given, capture_output=True
        )
    except OSError as error:
        raise InputError(sentence("git cannot be run: {reason}.", reason=error.strerror)) from None
    if done.returncode:
        raise InputError(
            sentence("git says: {stderr}", stderr=done.stderr.decode(errors="replace").strip())
        )
    return done.stdout


def in_repository(folder: Path) -> bool:
    return any((above / ".git").exists() for above in (folder / "_").resolve().parents)


class Repository:
    def __init__(self, folder: Path) -> None:
        self.top = Path(os.fsdecode(_git(folder, "rev-parse", "--show-toplevel").strip())).resolve()

    def commit(self, revision: str) -> str | None:
        """Return the commit that a revision names, or None."""
        verify = ("rev-parse", "--verify", "--quiet", "--end-of-options")
        try:
            return _git(self.top, *verify, f"{revision}^{{commit}}").decode().strip()
        except InputError:
            return None

    def advice(self, revision: str) -> str:
        """Return advice for a revision that was not found."""
        if self.commit(f"origin/{revision}"):
            return sentence('Did you mean "origin/{revision}"?', revision=revision)
        if not self.commit("HEAD"):
            return sentence("This repository has no commit yet.")
        if ends := re.fullmatch(r"(.+?)\.{2,3}(.*)", revision):
            return sentence(
                "Name each side by itself: --old {old} --new {new}",
                old=ends[1],
                new=ends[2] or "HEAD",
            )
        if _git(self.top, "rev-parse", "--is-shallow-repository").strip() == b"true":
            return _SHALLOW
        names = os.fsdecode(_git(self.top, "for-each-ref", "--format=%(refname:short)")).split()
        match = nearest(revision, [*names, "baseline", "latest"], 0.7)
        fetch = (
            sentence("Run `git fetch origin` if it is new.")
            if revision.startswith("origin/")
            else ""
        )
        return (
            sentence('Did you mean "{match}"? {fetch}', match=match, fetch=fetch)
            if match
            else fetch
        )

    def untracked(self) -> list[Path]:
        """Return the untracked and ignored paths, from the top. A folder stands for its files."""
        names = _git(self.top, "ls-files", "-z", "--others", "--directory").split(b"\0")
        return [Path(os.fsdecode(name)) for name in names if name]

    def extract(self, commit: str, folder: Path, index: Path) -> None:
        """Write a commit's files as a checkout would, less the recordings, which may be many."""
        _git(self.top, "read-tree", commit, index=index)
        wanted = (".", ":(exclude,glob)**/.promptward/recordings/**")
        names = _git(self.top, "ls-files", "-z", "--", *wanted, index=index)
        prefix = f"--prefix={folder.as_posix()}/"
        _git(self.top, "checkout-index", "-z", "--stdin", prefix, given=names, index=index)


def checked_out(folder: Path, files: Sequence[Path] = ()) -> tuple[str, bool]:
    """The commit at hand, or "", and whether `files` (else the tracked ones) differ from it."""
    if not in_repository(folder):
        return "", False
    paths = [f":(literal){path.resolve()}" for path in files] or [".", ":!.promptward"]
    flags = ("--porcelain=v2", "--branch", "--no-ahead-behind", "-unormal" if files else "-uno")
    try:
        lines = _git(folder, "status", *flags, "--", *paths).splitlines()
    except InputError:  # a run does not depend on git
        return "", False
    commit = lines[0].removeprefix(b"# branch.oid ").decode()
    edited = any(not line.startswith(b"#") for line in lines)
    return ("", False) if commit == "(initial)" else (commit, edited)


def is_committed(path: Path) -> bool:
    """Whether the commit at hand holds this file."""
    with suppress(InputError):
        return in_repository(path.parent) and bool(_git(path.parent, "ls-tree", "HEAD", path.name))
    return False


def user_name(folder: Path) -> str:
    """Return git's user.name, or else the system's name for the user."""
    with suppress(InputError):
        if name := _git(folder, "config", "user.name").decode(errors="replace").strip():
            return name
    with suppress(OSError, KeyError):
        return getpass.getuser()
    return "unknown"
