"""Recordings as a team meets them: in pull requests, merges, clones and upgrades."""

import json
import shutil
from pathlib import Path

import pytest

import promptward
from promptward.providers import replay

FIXTURES = Path(__file__).parents[1] / "fixtures"
RULES = "".join(f"Rule {n}: answer question number {n} with great care.\n" for n in range(30))
REAL = "--mode replay --model SmolLM2-360M-Instruct --json out.json"


def packs(store=".promptward"):
    return sorted(Path(store, "recordings").glob("*.jsonl"))


def stored():
    return "".join(path.read_text("utf-8") for path in packs())


def outputs(**options):
    run = promptward.run(mode="replay", **options)
    assert all(sample.answered for case in run.cases for sample in case.samples)
    return [sample.trace.output for case in run.cases for sample in case.samples]


def test_an_edit_adds_one_pack_however_often_it_was_tried(cli, shop, git, project):
    cli("run")
    git.commit()
    for text in ("Help.\nBe rude.\n", "Help.\nBe very rude.\n", "Help.\nBe short.\n"):
        project({"prompt.md": text})
        cli("compare --old HEAD")
        cli("blame --old HEAD")
        git("add -A")
    changes = git("status --porcelain .promptward").splitlines()
    assert [line[:25] for line in changes] == ["A  .promptward/recordings"]


def test_a_system_prompt_is_stored_once_through_edits_and_variables(cli, shop, git, project):
    for ending in ("Be kind.", "Be brief.", "The topic is {{ input }}."):
        project({"prompt.md": RULES + ending})
        assert cli("run").code == 0
        git.commit()
    assert (len(packs()), stored().count("Rule 7:")) == (3, 1)
    project({"prompt.md": RULES.replace("Rule 7", "Law 7") + "Be kind."})
    missed = " ".join(cli("run --mode replay").output.split())
    assert "Rule 7" in missed
    assert "Law 7" in missed


def test_two_branches_merge_with_no_help_from_gitattributes(cli, shop, git, project):
    """GitHub's own merge knows no `merge=union`."""
    cli("run")
    git.commit()
    project({".git/info/attributes": "* merge=text\n"})
    for branch in ("one", "two"):
        git(f"switch -q -c {branch} main")
        project({f"{branch}.md": branch})
        assert [cli(line).code for line in (f"run --prompt {branch}.md", "run --repeat 2")] == [
            0,
            0,
        ]
        git.commit()
    git("merge one --no-edit")
    assert git("status --porcelain") == ""
    assert [len(outputs(prompt=name)) for name in ("one.md", "two.md")] == [10, 10]
    assert len(outputs(repeat=2)) == 20


def test_git_hosts_are_told_that_recordings_are_generated(cli, shop, git, project):
    project({".promptward/.gitattributes": b"*.jsonl text eol=lf merge=union\r\n*.png binary"})
    cli("run")
    said = git("check-attr --all", *packs())
    for attribute in ("linguist-generated: set", "gitlab-generated: set", "merge: union"):
        assert attribute in said
    assert git("check-attr binary .promptward/images/a.png").split()[-1] == "set"
    assert git("check-attr gitlab-generated .promptward/baseline.json").endswith("unspecified\n")


@pytest.mark.parametrize("size", [1, 4000], ids=["small", "indexed on disk"])
def test_a_checkout_with_windows_line_ends_replays_and_records(cli, shop, git, model, size):
    model.reply = lambda seen: f"{seen.user}\r\n{len(model.requests)}" + "长" * 3 * size
    cli("run")
    before = outputs()
    git.commit()
    Path(".git/info/attributes").write_text("*.jsonl text eol=crlf\n")
    [pack] = packs()
    pack.unlink()
    git("checkout .")
    assert pack.read_bytes().count(b"\r\n") == pack.read_bytes().count(b"\n")
    assert outputs() == before
    assert cli("run --repeat 2 --json out.json").json["calls"]["live"] == 10
    assert outputs(repeat=2)[::2] == before


@pytest.fixture
def large(cli, shop, git, model):
    """A committed store that is large enough to keep its index. Gives the answers."""
    model.reply = lambda seen: f"{len(model.requests)}" + "长" * 10_000
    cli("run")
    answers = outputs()
    git.commit()
    assert list(Path(".promptward/local").glob("*.sqlite"))
    return answers


def test_the_index_follows_a_switch_of_branches_and_stays_out_of_git(cli, large, git):
    git("switch -q -c other")
    cli("run --mode live")
    later = outputs()
    git.commit()
    git("switch -q main")
    assert outputs() == large != later
    git("switch -q other")
    assert outputs() == later
    assert "local" not in git("ls-files")


@pytest.mark.parametrize("kept", [0, 100, 5000])
def test_a_damaged_index_is_only_a_copy(large, kept):
    [index] = Path(".promptward/local").glob("*.sqlite")
    index.write_bytes(index.read_bytes()[:kept] + b"\xff" * 30_000)
    assert outputs() == outputs() == large


def test_pruning_a_pack_keeps_the_pieces_that_later_packs_need(cli, shop, git, project):
    for ending in ("Abandoned.", "Kept."):
        project({"prompt.md": RULES + ending})
        cli("run")
        git.commit()
    size = len(stored().encode())
    found = promptward.prune(keep=1, delete=True)
    runs = found.size - (size - len(stored().encode()))
    assert (len(found.recordings), runs > 0, "Abandoned." in stored()) == (10, True, False)
    assert (len(outputs()), stored().count("Rule 7:")) == (10, 1)
    assert promptward.prune(keep=1).recordings == []
    project({"prompt.md": RULES + "Other."})
    assert "Kept." in cli("run --mode replay").output


def test_a_branch_replays_after_a_merge_with_one_that_pruned(cli, shop, git, project):
    project({"prompt.md": RULES, "trial.md": RULES + "Trial."})
    cli("run")
    git.commit()
    git("switch -q -c trial")
    cli("run --prompt trial.md")
    git.commit()
    git("switch -q main")
    project({"prompt.md": "Other."})
    cli("run")
    cli("history --prune --last 1 --yes")
    git.commit()
    git("merge trial --no-edit")
    assert "Rule 7:" not in stored()
    assert len(outputs(prompt="trial.md")) == 10
    assert cli("run --prompt trial.md --mode replay --repeat 2").code == 3


@pytest.fixture
def format_1(project):
    shutil.copytree(FIXTURES / "store-1", project({}), dirs_exist_ok=True)
    return sorted(Path("store/recordings").glob("*/*/*.jsonl"))


def answers(ended):
    return ended.code, [(case["status"], case["output"]) for case in ended.json["cases"]]


def test_converting_leaves_one_file_that_replays_the_same(cli, format_1):
    before = answers(cli(f"run {REAL}"))
    format_1[0].write_bytes(format_1[0].read_bytes().replace(b"\n", b"\r\n") + b'{"format": 1, "r')
    assert f"Converted {len(format_1)} recording files" in cli("history --convert").output
    assert list(Path("store/recordings").iterdir()) == packs("store") != []
    assert answers(cli(f"run {REAL}")) == before
    assert "没有旧格式" in cli("history --convert --lang zh").output


def test_converting_again_after_an_interruption_adds_nothing(cli, format_1):
    cli("history --convert")
    [pack] = packs("store")
    whole = pack.read_bytes()
    shutil.copytree(FIXTURES / "store-1/store/recordings", "store/recordings", dirs_exist_ok=True)
    cli("history --convert")
    assert [path.read_bytes() for path in Path("store/recordings").iterdir()] == [whole]


@pytest.mark.parametrize("command", ["history --convert", f"run {REAL}"])
@pytest.mark.parametrize("files", ["*/source.json", "*/*/*.jsonl"])
def test_loose_files_of_a_newer_format_are_refused_and_stay(cli, format_1, files, command):
    for path in Path("store/recordings").glob(files):
        path.write_text('{"format": 9}\n')
    ended = cli(command)
    assert (ended.code, "Upgrade promptward" in ended.output) == (2, True)
    assert all(path.exists() for path in format_1)


def test_both_formats_serve_one_request_and_prune_together(cli, format_1, model, monkeypatch):
    """The mock takes the real model's place, so that its replies join those of format 1."""
    cases = Path("cases.yaml")
    cases.write_text(cases.read_text("utf-8").replace("judge: Polite.", "min_chars: 1"), "utf-8")
    sources = [json.loads(p.read_bytes()) for p in Path("store/recordings").glob("*/source.json")]
    endpoint = sources[0]["endpoint"]
    real = outputs(model="SmolLM2-360M-Instruct")
    monkeypatch.setattr(replay, "public_url", lambda _: endpoint)
    monkeypatch.setenv("LLM_MODEL", "SmolLM2-360M-Instruct")
    loose = [path.read_bytes() for path in format_1]
    calls = promptward.run(repeat=9).calls
    mixed = outputs(repeat=9)
    assert (mixed[::9], calls.live > 0, calls.replayed > 0) == (real, True, True)
    assert [path.read_bytes() for path in format_1] == loose
    for baseline in Path("store").glob("baseline*"):
        baseline.unlink()
    found = promptward.prune(keep=1, delete=True)
    assert [path for path in format_1 if not path.exists()] == found.recordings != []
    assert outputs(repeat=9) == mixed
    cli("history --convert")
    assert outputs(repeat=9) == mixed
