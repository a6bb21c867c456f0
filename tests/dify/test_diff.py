import pytest
from dify_exports import answer, export, llm, save, start

import promptward

pytestmark = pytest.mark.usefixtures("project")


def change(old, new):
    before = save(export(start(), llm(old), answer()), "old.yml")
    [found] = promptward.diff_dify(before, save(export(start(), llm(new), answer()))).changes
    return found.message


def test_a_long_prompt_is_shown_from_just_before_its_change():
    same = "Answer from the policy. " * 20
    message = change(f"{same}Be brief.", f"{same}Be kind.")
    assert 'Be brief." to "…' in message
    assert message.endswith('Be kind.".')


@pytest.mark.parametrize("old", ["Be brief.", "简短。"])
def test_a_prompt_that_starts_with_a_slash_is_text_and_no_path(old):
    assert f'went from "{old}" to "/no_think {old}"' in change(old, f"/no_think {old}")
