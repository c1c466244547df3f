"""The tallies, added up over a period."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models import F, Func, Sum, Value

from ledger.chain import EPOCH
from ledger.rules.states import RunState, Verdict
from review.models import Tally
from review.monitoring.tallies import DAY, HOUR, MINUTE

Measure = Tally.Measure
UNDER_WAY = "under_way"
OUTCOMES = (RunState.COMPLETED, RunState.COMPENSATED, RunState.ACCEPTED, RunState.NEEDS_REVIEW, UNDER_WAY)


@dataclass(frozen=True)
class Period:
    name: str
    label: str
    grain: timedelta
    step: timedelta  # Of one column.
    columns: int

    def starts(self, now: datetime) -> list[datetime]:
        """Of each column. The last is the one that is under way."""
        last = now - (now - EPOCH) % self.step
        return [last - back * self.step for back in reversed(range(self.columns))]


PERIODS = {
    period.name: period
    for period in (
        Period("1h", "1 hour", MINUTE, MINUTE, 60),
        Period("24h", "24 hours", HOUR, HOUR, 24),
        Period("7d", "7 days", HOUR, 4 * HOUR, 42),
        Period("30d", "30 days", DAY, DAY, 30),
        Period("90d", "90 days", DAY, DAY, 90),
    )
}


@dataclass
class Histogram:
    counts: Counter[float] = field(default_factory=Counter)  # By upper bound, in milliseconds.
    milliseconds: int = 0

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def mean(self) -> timedelta | None:
        return timedelta(milliseconds=self.milliseconds / self.total) if self.total else None

    def bound_of(self, share: float) -> float | None:
        """The lowest bound at or under which this share lies. A bucket tells no more than that."""
        seen, needed = 0, math.ceil(share * self.total)
        for bound in sorted(self.counts):
            if (seen := seen + self.counts[bound]) >= needed:
                return bound
        return None


@dataclass
class Runs:
    """Runs that started in some stretch of time, by where they stand now."""

    started: int = 0
    states: Counter[str] = field(default_factory=Counter)

    def add(self, measure: str, label: str, count: int) -> None:
        if measure == Measure.STARTED:
            self.started += count
        elif measure in (Measure.ENDED, Measure.REOPENED):
            self.states[label] += count if measure == Measure.ENDED else -count
        else:
            self.states[RunState.NEEDS_REVIEW] += count if measure == Measure.ENTERED_REVIEW else -count

    def __getitem__(self, outcome: str) -> int:
        if outcome not in OUTCOMES:
            raise KeyError(outcome)
        return self.started - self.states.total() if outcome == UNDER_WAY else self.states[outcome]


@dataclass
class Calls:
    verdicts: Counter[str] = field(default_factory=Counter)
    lapses: int = 0

    def add(self, measure: str, label: str, count: int) -> None:
        if measure == Measure.LAPSE:
            self.lapses += count
        else:
            self.verdicts[label] += count

    @property
    def total(self) -> int:
        return self.verdicts.total()

    @property
    def unknown(self) -> int:
        return self.verdicts[Verdict.UNKNOWN] + self.lapses

    @property
    def unknown_share(self) -> float:
        # A call can lapse in a later stretch than the one in which it was made.
        return self.unknown / max(self.total, self.unknown, 1)


class Figures:
    """Everything that was tallied from the first of `starts` on, in three queries."""

    def __init__(self, period: Period, now: datetime) -> None:
        self.starts = period.starts(now)
        self.runs, self.calls, self.resolution = Runs(), Calls(), Histogram()
        self.runs_at: dict[datetime, Runs] = defaultdict(Runs)
        self.runs_of: dict[str, Runs] = defaultdict(Runs)
        self.calls_at: dict[tuple[str, datetime], Calls] = defaultdict(Calls)
        self.calls_to: dict[str, Calls] = defaultdict(Calls)
        self.latency_of: dict[str, Histogram] = defaultdict(Histogram)

        tallies = Tally.objects.filter(grain=period.grain, at__gte=self.starts[0])
        column = Func(Value(period.step), F("at"), Value(EPOCH), function="date_bin", output_field=_AT)
        by_column = tallies.annotate(column=column).values_list("measure", "subject", "label", "column")
        for measure, workflow, label, at, count in by_column.filter(measure__in=_OF_RUNS).annotate(
            Sum("count")
        ):
            for runs in (self.runs, self.runs_at[at], self.runs_of[workflow]):
                runs.add(measure, label, count)
        for measure, name, label, at, count in by_column.filter(measure__in=_OF_CALLS).annotate(Sum("count")):
            for calls in (self.calls, self.calls_at[name, at], self.calls_to[name]):
                calls.add(measure, label, count)

        timed = tallies.filter(measure__in=_OF_TIME).values_list("measure", "subject", "label")
        for measure, name, bound, count, milliseconds in timed.annotate(Sum("count"), Sum("milliseconds")):
            histogram = self.latency_of[name] if measure == Measure.LATENCY else self.resolution
            histogram.counts[float(bound)] += count
            histogram.milliseconds += milliseconds


_AT = Tally._meta.get_field("at")
_OF_RUNS = (Measure.STARTED, Measure.ENDED, Measure.REOPENED, Measure.ENTERED_REVIEW, Measure.LEFT_REVIEW)
_OF_CALLS = (Measure.CALL, Measure.LAPSE)
_OF_TIME = (Measure.LATENCY, Measure.RESOLUTION)
