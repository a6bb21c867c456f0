"""What earlier runs and recordings say about a suite's samples: their results and their price."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from statistics import fmean

from promptward.core.call import Call, Mode, Usage
from promptward.core.errors import InputError
from promptward.core.model import Model
from promptward.core.run import Run
from promptward.core.sample import Sample
from promptward.core.traffic import PRODUCTION
from promptward.engine.job import Job
from promptward.jobs.forecast.bill import UNKNOWN, Amount, Bill, added
from promptward.providers.estimate import MADE_UP, tokens_allowed, tokens_in
from promptward.store.baselines import Baselines, read_baseline
from promptward.store.recordings import Recordings, request_key
from promptward.store.runs import Runs, read_run

LONGEST_GUESS = 1024  # tokens in a reply, where no earlier one is known
MOST_CALLS_GUESSED = 5  # in a sample of an application or a tool loop, likewise

_RUNS_READ = 5
_ENOUGH_BYTES = 10_000_000  # of stored runs
_REQUESTS_READ = 2000
_REPLIES_READ = 50
_INPUT = (0.4, 1.2)  # what an endpoint counts, over what is estimated from a request's size
_AGAIN = (0.7, 1.5)  # a later figure over an earlier mean


class Past:
    """A suite's earlier samples. For each case, those of the recent run that took most."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self.samples: dict[str, list[Sample]] = {}
        self.models: dict[str, Model] = {}  # those that the dry run asked, by name
        # By model, role and case; the case "" stands for all.
        self._outputs: dict[tuple[str, str, str], list[int]] = defaultdict(lambda: [0, 0])
        self._token_prices: dict[str, tuple[float, float]] = {}
        cases = {case.id: case for case in job.cases}
        for run in _recent_runs(job):
            for result in run.cases:
                whole = [sample for sample in result.samples if not sample.failure]
                more = len(whole) > len(self.samples.get(result.id, []))
                if more and result.id in cases and result.case.input == cases[result.id].input:
                    self.samples[result.id] = whole
        for case, samples in self.samples.items():
            for sample in samples:
                for call in calls_of(sample):
                    self.learn(call, case)

    def learn(self, call: Call, case: str) -> None:
        """Note how long a real reply was."""
        for key in (case, "") if call.reply.usage else ():
            assert call.reply.usage
            total = self._outputs[call.model, call.role, key]
            total[0] += call.reply.usage.output
            total[1] += 1

    def call_price(self, call: Call, case: str) -> Bill:
        """What it takes to send a call's request live, with any tool loop that it starts."""
        request, usage = call.request, call.reply.usage
        made_up = is_made_up(call)
        if usage and not made_up:
            inputs = [usage.input * 1.0] * 2
        else:
            inputs = [tokens_in(request.messages, request.tools) * share for share in _INPUT]
            inputs[1] = max(inputs[1], usage.input * _INPUT[1] if usage else 0)
        outputs = self._output_range(call, case)
        per_input, per_output = self._token_price(call.model)
        low, high = (
            Amount(1, sent + got, sent * per_input + got * per_output)
            for sent, got in zip(inputs, outputs, strict=True)
        )
        if made_up and request.tools:  # each step sends the steps before it again
            steps = self._most_steps(case)
            high = Amount(steps, *high.times(steps * (1 + steps) / 2)[1:])
        return Bill(low, high)

    def sample_price(self, sample: Sample, case: str) -> Bill:
        return added(self.call_price(call, case) for call in calls_of(sample))

    def _output_range(self, call: Call, case: str) -> list[float]:
        if not call.request.messages:  # an embedding
            return [0, 0]
        limit = tokens_allowed(call.request)
        for key in (case, ""):
            if known := self._outputs.get((call.model, call.role, key)):
                guesses = [known[0] / known[1] * share for share in _AGAIN]
                return [min(guess, limit or guess) for guess in guesses]
        return [1, min(limit or LONGEST_GUESS, LONGEST_GUESS)]

    def _most_steps(self, case: str) -> int:
        steps = [len(sample.trace.calls) for sample in self.samples.get(case, [])]
        return max(1, *steps) if steps else MOST_CALLS_GUESSED

    def _token_price(self, name: str) -> tuple[float, float]:
        """The price of one token sent to a model, and of one received."""
        if name not in self._token_prices:
            model = self.models.get(name) or Model(name=name)
            costs = (self._job.prices.cost(model, u) for u in (Usage(1000), Usage(0, 1000)))
            sent, received = (cost.amount / 1000 if cost else UNKNOWN for cost in costs)
            self._token_prices[name] = sent, received
        return self._token_prices[name]


class ApplicationPrices:
    """What a sample of an application takes, since a dry run must not start it."""

    def __init__(self, job: Job, past: Past, mode: Mode) -> None:
        self._currency = job.prices.currency
        self._by_case: dict[str, Bill] = {}
        recordings = Recordings(job.suite.store)
        local = True
        for case, samples in past.samples.items():
            if own := [sample for sample in samples if sample.trace.conduct]:
                mean = added(self._spent(calls_of(sample)) for sample in own)
                self._by_case[case] = mean.times(*(share / len(own) for share in _AGAIN))
                local = not (own[0].trace.conduct and own[0].trace.conduct.remote)
        # Only a real run can tell which of its requests are recorded.
        self.may_replay = mode == "auto" and local and bool(recordings.sources())
        self.source = "runs"
        if count := len(self._by_case):
            self.typical = added(self._by_case.values()).times(1 / count, 1 / count)
        elif recorded := self._from_recordings(job, recordings):
            self.source, self.typical = "recordings", recorded
        else:
            low, high = (Amount(calls, UNKNOWN, UNKNOWN) for calls in (1, MOST_CALLS_GUESSED))
            self.source, self.typical = "", Bill(low, high)

    def of(self, case: str) -> Bill:
        bill = self._by_case.get(case, self.typical)
        return bill.times(0, 1) if self.may_replay else bill

    def _spent(self, calls: list[Call]) -> Bill:
        tokens = cost = 0.0 if calls else UNKNOWN
        for call in calls:
            usage, price = call.reply.usage, call.cost
            tokens += usage.input + usage.output if usage else UNKNOWN
            cost += price.amount if price and price.currency == self._currency else UNKNOWN
        amount = Amount(max(1, len(calls)), tokens, cost)
        return Bill(amount, amount)

    def _from_recordings(self, job: Job, recordings: Recordings) -> Bill | None:
        """Estimate a sample's price from the recordings; None if there are none.

        Recordings name no case, so the range runs from one call to a case's share of them all.
        """
        requests, priced = 0, []
        for source in recordings.sources():
            model = Model(name=source.model, provider=source.provider, base_url=source.endpoint)
            recorded = list(recordings.requests(source, _REQUESTS_READ))
            requests += len(recorded)
            for request in recorded[:_REPLIES_READ]:
                replies = recordings.replies(source, request_key(source.model, request))
                for reply in islice(replies.values(), 1):
                    call = Call(source.model, request, reply, "replayed")
                    priced.append(self._spent([job.prices.priced(call, model)]))
        if not priced:
            return None
        most = max(1, requests / len(job.cases + job.others))
        if requests >= _REQUESTS_READ:
            most = max(most, MOST_CALLS_GUESSED)
        return added(priced).times(_AGAIN[0] / len(priced), most * _AGAIN[1] / len(priced))

    @property
    def calls_a_sample(self) -> float:
        return fmean([self.typical.low.calls / _AGAIN[0], self.typical.high.calls / _AGAIN[1]])


def calls_of(sample: Sample) -> list[Call]:
    return sample.trace.calls + sample.check_calls


def is_made_up(call: Call) -> bool:
    return call.reply.fingerprint == MADE_UP


def _recent_runs(job: Job) -> Iterator[Run]:
    """Real runs of the suite's cases, the newest first, then its baseline. Skips damaged ones."""
    store, size = job.suite.store, 0
    paths = Runs(store).paths()[::-1][:_RUNS_READ]
    for path in [*paths, Baselines(store).path(job.group)]:
        with suppress(InputError, OSError):
            if size < _ENOUGH_BYTES:
                size += path.stat().st_size
                run = read_run(path) if path in paths else read_baseline(path)
                if run.mode != "mock" and run.group != PRODUCTION:
                    yield run
