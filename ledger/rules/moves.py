"""What the rules can choose to do next."""

from dataclasses import dataclass
from datetime import datetime

from ledger.rules.causes import Cause
from ledger.rules.states import RunState
from ledger.rules.terms import Terms


@dataclass(frozen=True, slots=True)
class Send:
    terms: Terms


@dataclass(frozen=True, slots=True)
class LookUp:
    terms: Terms


@dataclass(frozen=True, slots=True)
class Wait:
    until: datetime | None  # None: until something happens.
    held_by: str = ""  # The halt, pause or rate that it waits for, if one does.


@dataclass(frozen=True, slots=True)
class AskPerson:
    cause: Cause


@dataclass(frozen=True, slots=True)
class End:
    state: RunState


@dataclass(frozen=True, slots=True)
class Begin:
    """Leave the queue."""


@dataclass(frozen=True, slots=True)
class Skip:
    step: str


@dataclass(frozen=True, slots=True)
class SetTask:
    """Hand a `manual` operation to people."""

    terms: Terms


@dataclass(frozen=True, slots=True)
class DeclareLost:
    """An attempt has no answer, and the worker that made it no longer has the run."""

    terms: Terms


@dataclass(frozen=True, slots=True)
class Lapse:
    """A pending operation was not confirmed in time."""

    terms: Terms


@dataclass(frozen=True, slots=True)
class Abandon:
    """Stop retrying an operation that has done nothing, since the run is to stop."""

    terms: Terms


@dataclass(frozen=True, slots=True)
class PassDeadline:
    pass


@dataclass(frozen=True, slots=True)
class StartUndoing:
    reason: str
    failed_step: str | None = None


@dataclass(frozen=True, slots=True)
class Keep:
    """Stop, and leave what is done standing."""


@dataclass(frozen=True, slots=True)
class MoveOn:
    """Leave review, because a recheck has settled what the case asked."""


Chore = Begin | Skip | SetTask | DeclareLost | Lapse | Abandon | PassDeadline | StartUndoing | Keep | MoveOn
Move = Send | LookUp | Wait | AskPerson | End | Chore
