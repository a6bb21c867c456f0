"""The results that a report can be made of."""

from promptward.core.comparison import Result
from promptward.core.explanation import Explanation
from promptward.core.history import Matrix, RunSummary

Reportable = Result | Explanation | Matrix | list[RunSummary]
