"""Masking all that is shown of one run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Protocol

from ledger.calls.callback_urls import TOKEN
from ledger.calls.decoding import compressions
from ledger.models import RedactedValue, Run
from ledger.policy.decimals import Number
from ledger.policy.schema import Policy
from ledger.redaction import typed
from ledger.redaction.fields import Fields, spellings_of
from ledger.redaction.layers import MAX_LAYERS, Span, layers_of
from ledger.redaction.values import MASK, Values, folded, masked_at
from ledger.rules.events import Payload
from ledger.rules.snapshot import Snapshot
from ledger.runtime.database import by_index


class LoadedRun(Protocol):
    """As `ledger.store` gives it."""

    row: Run

    @property
    def policy(self) -> Policy: ...

    @property
    def snapshot(self) -> Snapshot: ...


class Redactor:
    """With no names it masks only callback signatures, which nobody but their participant may see."""

    def __init__(self, names: Iterable[str] = (), *, sources: Iterable[Any] = ()) -> None:
        self._fields = Fields(names)
        self._sources = list(sources)
        self._listed: list[str] = []

    @staticmethod
    def of(run: LoadedRun) -> "RunRedactor":
        return Redactor.of_each([run])[0]

    @staticmethod
    def of_each(runs: Sequence[LoadedRun]) -> list["RunRedactor"]:
        """In as few queries as for one."""
        listed = defaultdict(list)
        rows = RedactedValue.objects.filter(run__in=[run.row.id for run in runs])
        with by_index():
            for run_id, value in rows.values_list("run", "value"):
                listed[run_id].append(value)
        # A policy can send why its run is undone, and those words may name another run's customer.
        reasons = {run.row.id: run.snapshot.progress.reason or "" for run in runs}
        mentions = typed.mentions(set(reasons.values()))
        for run_id, reason in reasons.items():
            listed[run_id] += [reason[start:end] for (start, end), _ in mentions.get(reason, ())]
        return [RunRedactor(run, listed[run.row.id]) for run in runs]

    def hides(self, field: str) -> bool:
        return self._fields.is_named(field)

    def value(self, value: Any) -> Any:
        return self._masker(value).value(value)

    def text(self, text: str) -> str:
        """Free text, a URL or a form."""
        return self._masker(text).text(text)

    def payload(self, payload: Payload) -> dict[str, Any]:
        """Its head, with its `body` if it has one."""
        if self._fields.names and _is_opaque(payload):
            shown = payload.head | {"body": f"{MASK} {len(payload.body):,} bytes that are not text"}
        else:
            shown = self._fields.parts_of(payload)
        parts = list(shown.values())  # Their names are ours, and no field of the customer's.
        return dict(zip(shown, self.value(parts), strict=True))

    @cached_property
    def _known(self) -> Values:
        return Values(frozenset([*self._listed, *self._fields.values_in(self._sources)]))

    def _masker(self, shown: Any) -> "Masker":
        if not (self._fields.names or self._listed):
            return Masker(self._fields, [])
        new = frozenset(self._fields.values_in(shown)) - self._known.values
        return Masker(self._fields, [self._known, Values(new)])


def _is_opaque(payload: Payload) -> bool:
    """Whether a value in it could be read, but not found. Release 0.1.0 stored answers compressed."""
    if b"\0" in payload.body:  # As in UTF-16.
        return True
    is_compressed = "status" in payload.head and compressions(payload.head.get("headers", {}))
    return bool(is_compressed) and payload.body.decode(errors="ignore").encode() != payload.body


class RunRedactor(Redactor):
    def __init__(self, run: LoadedRun, listed: list[str]) -> None:
        snapshot = run.snapshot
        sources = [*snapshot.inputs, snapshot.output, *(step.output for step in snapshot.steps.values())]
        sources += [*snapshot.lists.values(), *(event.data for event in snapshot.progress.kept_events)]
        for _, operation in snapshot.calls():
            if request := operation.request:
                sources += [request.url, request.headers, request.body, operation.accepted]
                sources.append(operation.accepted_headers)
        super().__init__(run.policy.redacted_under(run.row.workflow.spec), sources=sources)
        self._listed = listed

    def words(self, written: Any) -> Any:
        """What people wrote, which may name the customer of any run."""
        return typed.masked(self.value(written))

    def payload(self, payload: Payload) -> dict[str, Any]:
        shown = super().payload(payload)
        return shown if shown.keys().isdisjoint(typed.TYPED) else typed.masked(shown)


class Masker:
    def __init__(self, fields: Fields, values: list[Values]) -> None:
        self._fields, self._values = fields, values
        # A long list repeats its keys, and many of its values. A cached method would make a cycle, and so
        # keep megabytes of text until the garbage is next collected.
        self._masked: dict[str, str] = {}

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            masked: dict[str, Any] = {}
            for place, (key, item) in enumerate(value.items(), 1):
                shown = self.text(key)
                if shown != key and shown in masked:  # Or one would hide that the other was there.
                    shown = f"{shown} {place}"
                masked[shown] = MASK if self._fields.is_named(key) else self.value(item)
            return masked
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if isinstance(value, str):
            return self.text(value)
        is_number = isinstance(value, int | float | Number) and not isinstance(value, bool)
        return MASK if is_number and any(self.text(each) != each for each in spellings_of(value)) else value

    def text(self, text: str) -> str:
        if (masked := self._masked.get(text)) is None:
            masked = TOKEN.sub(rf"\1.{MASK}", text)
            if self._values:
                masked = masked_at(masked, self._spans(masked, MAX_LAYERS))
            self._masked[text] = masked
        return masked

    def _spans(self, text: str, layers: int) -> Iterator[Span]:
        if not layers:
            yield 0, len(text)
            return
        in_lower_case = folded(text)
        for values in self._values:
            yield from values.found_in(in_lower_case)
        yield from (span for span, _ in self._fields.found_in(text))
        if layers < MAX_LAYERS:
            yield from (token.span(6) for token in TOKEN.finditer(text))
        for layer in layers_of(text):
            yield from map(layer.outside, self._spans(layer.text, layers - 1))
