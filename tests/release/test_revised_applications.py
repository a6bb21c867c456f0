"""An application from a git revision runs that revision's code, with today's packages."""

import sys
import venv
from pathlib import Path

import pytest

HOOK = """
import sys
from importlib.util import spec_from_file_location

class Finder:
    def find_spec(self, name, path=None, target=None):
        return spec_from_file_location(name, {origin!r}) if name == "desk" else None

sys.meta_path.append(Finder())
"""
MAIN = "from desk.bot import answer\nprint(answer(''))\n"


@pytest.fixture
def broken(project, git, compare):
    """Commits an application that answers well, spoils it, and compares."""

    def run(target, spoilt="src/desk/bot.py", **files):
        project(
            {
                ".gitignore": ".venv\n.env\nnode_modules\nbuild\n__pycache__\n",
                "src/desk/__init__.py": "",
                "src/desk/bot.py": "def answer(text): return 'good'\n",
                "cases.yaml": "- {id: a, input: 退款, expect: {contains: good}}",
                "promptward.yaml": {"target": target, "cases": "cases.yaml"},
            }
            | files
        )
        git.commit()
        project({spoilt: Path(spoilt).read_text().replace("good", "worse")})
        return compare("--old HEAD --mode mock --concurrency 1")

    return run


@pytest.mark.parametrize("editable", ["path", "hook"])
@pytest.mark.parametrize("kind", ["python", "command"])
def test_an_editable_install_does_not_put_todays_code_on_the_old_side(broken, editable, kind):
    venv.create(".venv", symlinks=sys.platform != "win32")
    packages = next(Path(".venv").rglob("site-packages"))
    origin = Path("src/desk/__init__.py").absolute()
    (packages / "hook.py").write_text(HOOK.format(origin=str(origin)))
    (packages / "desk.pth").write_text(
        "import hook" if editable == "hook" else str(origin.parents[1])
    )
    python = ".venv/Scripts/python.exe" if sys.platform == "win32" else ".venv/bin/python"
    options = {
        "python": {"function": "desk.bot:answer", "interpreter": python},
        "command": [python, "main.py"],
    }
    ended = broken({kind: options[kind]}, **{"main.py": MAIN})
    assert (ended.code, ended.cases["a"]["change"]) == (1, "regressed"), ended.output
    assert (packages / "desk.pth").exists()


def test_a_full_path_into_the_working_tree_names_the_revisions_file(broken):
    target = {"command": [sys.executable, "-S", str(Path("main.py").absolute())]}
    assert broken(target, "main.py", **{"main.py": "print('good')"}).code == 1


def test_the_old_side_is_lent_settings_and_packages(broken):
    code = "open('.env'); open('node_modules/sdk/index.js'); print('good')"
    files = {"main.py": code, ".env": "A=1", "node_modules/sdk/index.js": ""}
    assert broken({"command": [sys.executable, "-S", "main.py"]}, "main.py", **files).code == 1
    assert all(Path(name).exists() for name in files)


def test_settings_are_lent_where_no_link_can_be_made(broken, monkeypatch):
    def refuse(*_):
        raise OSError("the temporary folder is on another drive")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    monkeypatch.setattr(Path, "hardlink_to", refuse)
    files = {"main.py": "open('.env'); print('good')", ".env": "A=1"}
    assert broken({"command": [sys.executable, "-S", "main.py"]}, "main.py", **files).code == 1


def test_an_old_side_that_lacks_its_build_does_not_make_the_new_one_look_good(broken):
    target = {"command": [sys.executable, "-S", "build/main.py"]}
    ended = broken(target, "build/main.py", **{"build/main.py": "print('good')"})
    assert ended.code == 4
    assert "old_crashes" in ended.reasons


def test_a_stored_application_that_now_fails_is_not_blamed_on_the_provider(project, cli):
    project(
        {
            "app.py": "def answer(text): return 'good'",
            "cases.yaml": "- {id: a, input: 退款, expect: {contains: good}}",
            "promptward.yaml": "target: {python: app:answer}\ncases: cases.yaml",
        }
    )
    cli("run --mode mock")
    project({"app.py": "def answer(text): return 'bad'"})
    ended = cli("compare --old latest --mode mock")
    assert ended.code == 4
    assert "git revision" in ended.output
    assert "provider" not in ended.output


@pytest.mark.parametrize(
    ("old", "advice"),
    [
        ("mian", 'Did you mean "main"?'),
        ("basline", 'Did you mean "baseline"?'),
        ("origin/master", "git fetch origin"),
        ("main..HEAD", "--old main --new HEAD"),
        ("main...", "--old main --new HEAD"),
    ],
)
def test_a_revision_that_is_not_there_gets_advice(shop, git, cli, old, advice):
    assert "no commit yet" in cli(f"compare --old {old}").output
    git.commit()
    ended = cli(f"compare --old {old}")
    assert ended.code == 2
    assert advice in ended.output
