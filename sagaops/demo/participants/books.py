"""The participants' own record, which owes nothing to the ledger."""

import json
import threading
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from sagaops.demo.participants.operations import BY_NAME, LOOKUP

State = Literal["applied", "pending", "requires_action", "failed"]


def fields_of(body: str) -> dict[str, Any]:
    try:
        fields = json.loads(body)
    except ValueError:
        return {}
    return fields if isinstance(fields, dict) else {}


def line_of(body: str) -> str:
    """Which of a run's like requests this is, such as one order line's. Empty if there is only one."""
    return str(fields_of(body).get("line", ""))


@dataclass(frozen=True)
class Received:
    participant: str
    operation: str  # Empty for an address that nobody serves.
    ref: str  # From the Run-Reference header.
    key: str  # The Idempotency-Key; for a lookup, the key that it asks about.
    target: str  # For an undo, the id that it names.
    method: str
    path: str
    headers: dict[str, str]
    body: str
    at: float


@dataclass
class Effect:
    """A write that was taken on. An undo is an effect too."""

    serial: int
    id: str
    participant: str
    operation: str
    ref: str
    key: str
    target: str
    body: str
    state: State
    at: float
    reversed: bool = False
    captured: bool = False  # An authorisation whose money has been taken. It can no longer be voided.

    @property
    def stands(self) -> bool:
        return self.state == "applied" and not (self.target or self.reversed or self.captured)


@dataclass(frozen=True)
class Callback:
    operation: str
    ref: str
    outcome: str
    status: int | None  # What sagaops answered, if it could be reached.
    at: float


class Books:
    """With a file, each entry is a line of JSON, written before the request is answered."""

    def __init__(self, file: Path | None = None) -> None:
        self.changed = threading.Condition()
        self._received: list[Received] = []
        self._callbacks: list[Callback] = []
        self._effects: dict[int, Effect] = {}
        self._by_key: dict[tuple[str, str], Effect] = {}
        self._by_id: defaultdict[tuple[str, str], dict[int, Effect]] = defaultdict(dict)
        self._by_ref: defaultdict[str, dict[int, Effect]] = defaultdict(dict)
        self._file = file
        if file:
            self._reopen(file)

    def write(self, entry: Received | Effect | Callback) -> None:
        with self.changed:
            if self._file:
                with self._file.open("a") as lines:
                    lines.write(json.dumps([type(entry).__name__, vars(entry)]) + "\n")
            self._index(entry)
            self.changed.notify_all()

    def next_serial(self) -> int:
        return len(self._effects) + 1

    def under_key(self, participant: str, key: str) -> Effect | None:
        return self._by_key.get((participant, key))

    def under_id(self, participant: str, id: str) -> list[Effect]:
        effects = self._by_id[participant, id].values()
        return [effect for effect in effects if effect.state == "applied"]

    def received(self, ref: str | None = None) -> list[Received]:
        return [request for request in self._received if ref in (None, request.ref)]

    def callbacks(self, ref: str | None = None) -> list[Callback]:
        return [callback for callback in self._callbacks if ref in (None, callback.ref)]

    def effects(self, ref: str | None = None) -> list[Effect]:
        """Those that were applied, whether or not they still stand."""
        with self.changed:
            effects = self._effects if ref is None else self._by_ref.get(ref, {})
            return [effect for effect in effects.values() if effect.state == "applied"]

    def anomalies(self, ref: str | None = None) -> list[str]:
        """What a coordinator must never cause: an effect applied twice, or an undo of nothing."""
        with self.changed:
            applied = Counter(
                (e.participant, e.operation, e.ref, e.target or line_of(e.body)) for e in self.effects(ref)
            )
            doubled = [
                f"{participant} applied {operation} {times} times for {run}"
                for (participant, operation, run, _), times in applied.items()
                if times > 1
            ]
            return doubled + [
                f"{request.participant} was asked to {request.operation} {request.target}, never made"
                for request in self.received(ref)
                if request.operation not in ("", LOOKUP)
                and BY_NAME[request.participant, request.operation].undoes
                and not self.under_id(request.participant, request.target)
            ]

    def as_json(self, ref: str | None = None) -> dict[str, Any]:
        with self.changed:
            return {
                "requests": [asdict(request) for request in self.received(ref)],
                "effects": [
                    asdict(effect) | {"stands": effect.stands, "line": line_of(effect.body)}
                    for effect in self.effects(ref)
                ],
                "callbacks": [asdict(callback) for callback in self.callbacks(ref)],
                "anomalies": self.anomalies(ref),
            }

    def _index(self, entry: Received | Effect | Callback) -> None:
        match entry:
            case Received():
                self._received.append(entry)
            case Callback():
                self._callbacks.append(entry)
            case Effect():
                self._effects[entry.serial] = self._by_ref[entry.ref][entry.serial] = entry
                self._by_id[entry.participant, entry.id][entry.serial] = entry
                latest = self.under_key(entry.participant, entry.key)
                if entry.key and (latest is None or latest.serial <= entry.serial):
                    self._by_key[entry.participant, entry.key] = entry

    def _reopen(self, file: Path) -> None:
        kinds = {kind.__name__: kind for kind in (Received, Effect, Callback)}
        with file.open("a+b") as lines:
            lines.seek(0)
            # A line that a kill cut short was never answered, so it is dropped.
            whole, newline, _ = lines.read().rpartition(b"\n")
            lines.truncate(len(whole + newline))
        for kind, fields in map(json.loads, whole.splitlines()):
            self._index(kinds[kind](**fields))
