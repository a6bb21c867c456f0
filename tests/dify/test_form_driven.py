"""A chatflow that works from its form need not read the query."""

from dify_exports import answer, export, llm, save, start

import promptward


def remarks(document):
    found = promptward.check_dify(save(document))
    return [[each.code for each in part] for part in (found.findings, found.warnings)]


def test_a_chatflow_whose_model_reads_the_form_is_not_remarked_on(project):
    findings, warnings = remarks(
        export(start("topic"), llm("{{#start.topic#}}", memory=None), answer())
    )
    assert "unused-query" not in [*findings, *warnings]


def test_a_form_that_nothing_reads_is_no_excuse(project):
    assert "unused-query" in remarks(export(start("topic"), llm(memory=None), answer()))[0]
