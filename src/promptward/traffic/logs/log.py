"""Log files of any known format, as one stream of exchanges."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from promptward.core.errors import InputError, Where, unknown
from promptward.core.sentence import joined, message_of, sentence
from promptward.core.text import fold
from promptward.core.traffic import Exchange
from promptward.files.text import shown
from promptward.traffic.logs import gateways, langsmith, telemetry
from promptward.traffic.logs.entry import LogEntry, Unusable, exchange_of, turns, whole_entries
from promptward.traffic.logs.folder import logs_in
from promptward.traffic.logs.messages import text_of
from promptward.traffic.logs.omissions import Omissions
from promptward.traffic.logs.plain import find, plain_entry, usual_names
from promptward.traffic.logs.records import (
    LogRecord,
    NoInputColumn,
    Records,
    compiled,
    json_records,
    pattern_records,
    read_lines,
    table_records,
)

# How to know a record of each format, and how to read it. Any other is a plain one.
FORMATS: list[tuple[Callable[[LogRecord], bool], Callable[[LogRecord], Iterator[LogEntry]]]] = [
    (telemetry.is_telemetry, telemetry.telemetry_entries),
    (gateways.is_batch, gateways.batch_entries),
    (gateways.is_litellm, gateways.litellm_entries),
    (gateways.is_langfuse, gateways.langfuse_entries),
]

_NO_CONTENT = sentence(
    "Tracing must capture the messages: set "
    "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT, or unset OPENINFERENCE_HIDE_*."
)
_TABLES = (".csv", ".tsv")
_JSON = (".json", ".jsonl", ".ndjson")


@dataclass
class Log:
    """Log files as a stream of exchanges, not yet masked. Iterate it once."""

    paths: Sequence[Path]  # files and folders
    mapping: Mapping[str, str] = field(default_factory=dict)  # role: where a record holds it
    patterns: Sequence[str] = ()
    only: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    segment_by: str | None = None
    omissions: Omissions = field(default_factory=Omissions)
    requests: int = 0
    _names: list[str] = field(default_factory=list)  # the first record's, for messages

    def __iter__(self) -> Iterator[Exchange]:
        answered = False
        for exchange in turns(self._exchanges()):
            self.requests += 1
            answered = answered or exchange.output is not None
            yield exchange
        if not self.requests:
            problem = [
                sentence("no request was found."),
                *self.omissions.sentences()[:3],
                self._advice(),
            ]
            raise InputError(joined("\n", filter(None, problem)), Where(shown(self.paths[0])))
        if not answered and "output" in self.mapping:
            raise self.lacks(self.mapping["output"])

    def _advice(self) -> str:
        """What to try when no request was found."""
        if self.patterns or self.only:
            return ""
        damaged = any(omission["damaged"] for omission in self.omissions.listing())
        if damaged and ".json" in self.paths[0].suffixes:
            return sentence("If a record spans lines, write each on one, as `jq -c` does.")
        if not self._names:
            return sentence("It should be JSON, CSV or TSV. A text log needs --pattern.")
        if any(name.startswith(("gen_ai.", "openinference.")) for name in self._names):
            return _NO_CONTENT
        names = ", ".join(self._names[:20])
        return sentence(
            "Name the user's message with --field input=NAME. The fields are: {names}.", names=names
        )

    def lacks(self, name: str) -> InputError:
        return InputError(unknown("field", name, self._names), Where(shown(self.paths[0])))

    def _exchanges(self) -> Iterator[Exchange]:
        for entry in whole_entries(langsmith.traces(self._entries(), self._is_wanted)):
            try:
                if self.only and not self._is_wanted(entry):
                    raise Unusable("--only")
                yield exchange_of(entry, entry.fields.get(self.segment_by or "", ""))
            except Unusable as why:
                self.omissions.add(entry.where, message_of(why))

    def _is_wanted(self, entry: LogEntry) -> bool:
        return all(fold(entry.fields.get(p, "")) == fold(value) for p, value in self.only.items())

    def _entries(self) -> Iterator[LogEntry]:
        """Each record's entries, keeping only the fields asked for: others may be private."""
        asked_for = [*self.only, *filter(None, [self.segment_by])]
        variables = {r[5:]: path for r, path in self.mapping.items() if r.startswith("vars.")}
        for where, record in chain.from_iterable(map(self._records_at, self.paths)):
            try:
                for entry in self._read(record):
                    fields = entry.fields
                    self._names = self._names or list(fields)
                    entry.where, entry.fields = where, {}
                    for path in asked_for:
                        if value := text_of(find(fields, path)).strip():
                            entry.fields[path] = value
                    for name, path in variables.items():
                        if (found := find(fields, path)) is not None:
                            entry.vars[name] = found
                    yield entry
            except Unusable as why:
                self.omissions.add(where, message_of(why))
            except (AttributeError, LookupError, TypeError, ValueError, RecursionError):
                self.omissions.add(where, "not in its format's shape", damaged=True)

    def _read(self, record: LogRecord) -> Iterator[LogEntry]:
        if langsmith.is_langsmith(record):
            yield from langsmith.runs_in(record, self.mapping)
            return
        if not self.patterns and "input" not in self.mapping:
            for is_of_format, read in FORMATS:
                if is_of_format(record):
                    yield from read(record)
                    return
        entry = plain_entry(record, self.mapping)
        if self.patterns and not (entry.asked and entry.answered):
            entry.key = f"text {record.get('id') or ''}"
        yield entry

    def _records_at(self, path: Path) -> Records:
        if not path.is_dir():
            yield from self._records(path)
            return
        for file in logs_in(path, self.omissions):
            try:
                yield from self._records(file)
            except NoInputColumn:
                self.omissions.skip(shown(file), sentence("no column holds the input; see --field"))

    def _records(self, path: Path) -> Records:
        """One file's records, read as its name, its first line or the patterns suggest."""
        file, suffixes = shown(path), [suffix.lower() for suffix in path.suffixes]
        if suffixes[-1:] in ([".xlsx"], [".xls"]):
            raise InputError("a log is read as a stream. Save this one as CSV.", Where(file))
        if ".parquet" in suffixes:
            raise InputError(sentence("Parquet is not read. Save this one as JSONL."), Where(file))
        lines = read_lines(path, self.encoding, self.omissions)
        if self.patterns:
            return pattern_records(lines, file, self.omissions, compiled(self.patterns))
        head = list(islice(lines, 1))
        lines = chain(head, lines)
        is_table = any(suffix in _TABLES for suffix in suffixes)
        if head and not is_table and not any(suffix in _JSON for suffix in suffixes):
            first = head[0][1]
            cells = first.replace("\t", ",").split(",")[:200]
            is_table = not first.startswith(("{", "[")) and self._is_header(cells)
        if is_table:
            return table_records(lines, file, self.omissions, self._is_header)
        return json_records(lines, file, self.omissions)

    def _is_header(self, cells: list[str]) -> bool:
        if langsmith.is_langsmith(dict.fromkeys(cells)):
            return True
        if path := self.mapping.get("input"):
            named = dict.fromkeys(cells, True)
            return bool(find(named, path) or find(named, path.partition(".")[0]))
        return "input" in usual_names(tuple(cells)) or telemetry.is_telemetry(dict.fromkeys(cells))
