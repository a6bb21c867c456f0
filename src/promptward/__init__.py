"""The regression gate for prompt systems. The names listed here are the public API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from promptward.checks.base import Check as Check
    from promptward.checks.base import Finding as Finding
    from promptward.core.comparison import Comparison as Comparison
    from promptward.core.errors import InputError as InputError
    from promptward.core.errors import PromptwardError as PromptwardError
    from promptward.core.explanation import Blame as Blame
    from promptward.core.explanation import Coverage as Coverage
    from promptward.core.run import Run as Run
    from promptward.jobs.accept import accept as accept
    from promptward.jobs.blame import blame as blame
    from promptward.jobs.blame import blame_async as blame_async
    from promptward.jobs.compare import compare as compare
    from promptward.jobs.compare import compare_async as compare_async
    from promptward.jobs.demo import demo as demo
    from promptward.jobs.dify import check_dify as check_dify
    from promptward.jobs.dify import diff_dify as diff_dify
    from promptward.jobs.dify import downgrade_dify as downgrade_dify
    from promptward.jobs.dify import stage_dify as stage_dify
    from promptward.jobs.estimate import estimate as estimate
    from promptward.jobs.grow import grow as grow
    from promptward.jobs.history import case_history as case_history
    from promptward.jobs.history import prune as prune
    from promptward.jobs.history import versions as versions
    from promptward.jobs.import_log import import_log as import_log
    from promptward.jobs.import_promptfoo import import_promptfoo as import_promptfoo
    from promptward.jobs.init import init as init
    from promptward.jobs.lint import lint as lint
    from promptward.jobs.matrix import estimate_matrix as estimate_matrix
    from promptward.jobs.matrix import matrix as matrix
    from promptward.jobs.mutate import estimate_mutate as estimate_mutate
    from promptward.jobs.mutate import mutate as mutate
    from promptward.jobs.mutate import mutate_async as mutate_async
    from promptward.jobs.prompt import LoadedPrompt as LoadedPrompt
    from promptward.jobs.prompt import load_prompt as load_prompt
    from promptward.jobs.report import report as report
    from promptward.jobs.review import ReviewQueue as ReviewQueue
    from promptward.jobs.review import review_queue as review_queue
    from promptward.jobs.run import run as run
    from promptward.jobs.run import run_async as run_async
    from promptward.jobs.sandbox import open_sandbox as open_sandbox
    from promptward.jobs.schema import schema as schema
    from promptward.jobs.shadow import shadow as shadow
    from promptward.jobs.shadow import shadow_async as shadow_async
    from promptward.jobs.spring import check_spring as check_spring
    from promptward.jobs.stages import stages as stages

# Each is imported when first used, so that `promptward --help` loads none of them.
_HOMES = {
    "Blame": "core.explanation",
    "Check": "checks.base",
    "Comparison": "core.comparison",
    "Coverage": "core.explanation",
    "Finding": "checks.base",
    "InputError": "core.errors",
    "LoadedPrompt": "jobs.prompt",
    "PromptwardError": "core.errors",
    "ReviewQueue": "jobs.review",
    "Run": "core.run",
    "blame": "jobs.blame",
    "blame_async": "jobs.blame",
    "accept": "jobs.accept",
    "case_history": "jobs.history",
    "check_spring": "jobs.spring",
    "compare": "jobs.compare",
    "compare_async": "jobs.compare",
    "estimate": "jobs.estimate",
    "estimate_mutate": "jobs.mutate",
    "demo": "jobs.demo",
    "import_log": "jobs.import_log",
    "check_dify": "jobs.dify",
    "diff_dify": "jobs.dify",
    "downgrade_dify": "jobs.dify",
    "stage_dify": "jobs.dify",
    "import_promptfoo": "jobs.import_promptfoo",
    "init": "jobs.init",
    "grow": "jobs.grow",
    "lint": "jobs.lint",
    "load_prompt": "jobs.prompt",
    "mutate": "jobs.mutate",
    "mutate_async": "jobs.mutate",
    "estimate_matrix": "jobs.matrix",
    "matrix": "jobs.matrix",
    "prune": "jobs.history",
    "open_sandbox": "jobs.sandbox",
    "report": "jobs.report",
    "review_queue": "jobs.review",
    "run": "jobs.run",
    "run_async": "jobs.run",
    "schema": "jobs.schema",
    "shadow": "jobs.shadow",
    "shadow_async": "jobs.shadow",
    "stages": "jobs.stages",
    "versions": "jobs.history",
}

if not TYPE_CHECKING:
    __all__ = list(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'promptward' has no attribute {name!r}")
        return getattr(import_module(f"promptward.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
