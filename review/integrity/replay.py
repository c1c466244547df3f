"""What a run's journal vouches for. It needs no database, so it checks a packet as it checks the ledger."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from ledger import chain
from ledger.rules.events import EventKind
from ledger.rules.states import ENDED, RunState

# What only a person does, when it has an actor. A service can cancel, so that is not among them.
BY_A_PERSON = frozenset(
    {
        EventKind.CLAIMED,
        EventKind.RELEASED,
        EventKind.ASSIGNED,
        EventKind.NOTED,
        EventKind.PROPOSED,
        EventKind.APPROVED,
        EventKind.REJECTED,
        EventKind.LOOKUP_ASKED,
        EventKind.ATTESTED,
        EventKind.WAIVED,
        EventKind.REISSUED,
        EventKind.REPINNED,
        EventKind.RESUMED,
        EventKind.COMPENSATE_ASKED,
        EventKind.ERASED,
    }
)
_TELLING = BY_A_PERSON | {EventKind.STARTED, EventKind.CASE_OPENED}
_IN_REVIEW = RunState.NEEDS_REVIEW.value


class Finding(NamedTuple):
    subject: str
    problem: str
    run: str = ""  # Its id, if the subject is a run.

    def __str__(self) -> str:
        return f"{self.subject}{f' ({self.run})' if self.run else ''}: {self.problem}"


@dataclass(slots=True)
class Link:
    run_id: str
    seq: int
    at: datetime
    kind: str
    step: str
    operation: str
    actor: str
    run_state: str
    step_state: str
    data: dict[str, Any]
    digest: bytes | None
    hash: bytes


@dataclass(slots=True)
class Replay:
    """Reads a journal from its first entry."""

    problems: list[str] = field(default_factory=list)
    seq: int = 0
    head: bytes = b""
    state: str = ""
    start: dict[str, Any] = field(default_factory=dict)
    repinned_to: int | None = None
    created_at: datetime | None = None
    ended_at: datetime | None = None
    erased_at: datetime | None = None
    erased_up_to: int = 0
    attended: bool = False
    case: str | None = None
    steps: dict[str, str] = field(default_factory=dict)
    cases: dict[str, dict[str, Any]] = field(default_factory=dict)

    def read(self, link: Link) -> None:
        if link.seq != self.seq + 1:
            self.problems.append(f"Entry {self.seq + 1} is missing.")
        elif not _follows(self.head, link):
            self.problems.append(f"Entry {link.seq} does not match its hash.")
        self.seq, self.head, self.state = link.seq, link.hash, link.run_state
        self.ended_at = (self.ended_at or link.at) if link.run_state in ENDED else None
        if link.step_state:
            self.steps[link.step] = link.step_state
        if link.digest:
            self.erased_at = None
        if self.case and link.run_state != _IN_REVIEW:
            self.cases[self.case] |= {"resolved_at": link.at, "resolved_by": link.actor}
            self.case = None
        if link.kind in _TELLING and isinstance(link.data, dict):
            self._note(link)

    def _note(self, link: Link) -> None:
        self.attended |= bool(link.actor) and link.kind in BY_A_PERSON
        match link.kind:
            case EventKind.STARTED:
                self.start, self.created_at = link.data, link.at
            case EventKind.REPINNED:
                self.repinned_to = link.data.get("version")
            case EventKind.ERASED:
                self.erased_at, self.erased_up_to = link.at, link.seq - 1
            case EventKind.CASE_OPENED:
                self.case = str(link.data.get("case"))
                opened = {"opened_at": link.at, "owner": "", "resolved_at": None, "resolved_by": ""}
                self.cases[self.case] = opened
            case EventKind.CLAIMED | EventKind.RELEASED | EventKind.ASSIGNED if self.case:
                self.cases[self.case]["owner"] = link.data.get("owner")

    @property
    def run(self) -> dict[str, Any]:
        return {
            "workflow": self.start.get("workflow"),
            "key": self.start.get("key"),
            "state": self.state,
            "entries": self.seq,
            "head": self.head.hex(),
            "case": self.case,
            "created_at": self.created_at,
            "ended_at": self.ended_at,
            "erased_at": self.erased_at,
        }

    def against(
        self, run: Mapping[str, Any], steps: Mapping[str, str], cases: Mapping[str, Mapping[str, Any]]
    ) -> list[str]:
        """Everything that is wrong, given what is claimed of the run, its steps' states and its cases."""
        if not self.seq:
            return ["Its journal is gone."]
        problems = [*self.problems, *differences("The run's {}", run, self.run)]
        if steps != self.steps:
            problems += differences("The {} step", steps, dict.fromkeys(steps) | self.steps)
        for id in sorted({*cases, *self.cases}):
            if id in cases and id in self.cases:
                problems += differences("A case's {}", cases[id], self.cases[id])
            else:
                problems.append(f"Case {id} is {'not in the journal' if id in cases else 'gone'}.")
        return problems


def _follows(head: bytes, link: Link) -> bool:
    try:
        return chain.hash_after(head, link) == link.hash
    except TypeError:  # It holds a value that could never have been written, such as a huge integer.
        return False


def differences(what: str, claimed: Mapping[str, Any], vouched: Mapping[str, Any]) -> Iterator[str]:
    for name, value in vouched.items():
        if claimed.get(name) != value:
            given, true = claimed.get(name) or "absent", value or "absent"
            yield f"{what.format(name)} is given as {given}, but by the journal it is {true}."
