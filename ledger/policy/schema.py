"""What a policy may say. The field names are the keys of the policy file."""

from datetime import timedelta
from enum import StrEnum
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Duration = timedelta
Way = Literal["lookup", "resend", "review"]
METHODS = ("get", "post", "put", "patch", "delete")


class Kind(StrEnum):
    """Which of a step's operations."""

    DO = "do"
    UNDO = "undo"
    CORRECT = "correct"


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Answers(Section):
    """What an answer proves: each verdict maps to statuses or to a test."""

    done: list[int] | str | None = None
    pending: list[int] | str | None = None
    busy: list[int] | str | None = None
    refused: list[int] | str | None = None
    unknown: list[int] | str | None = None


class Target(Section):
    """What is called: one HTTP method with its path, or a registered Python action."""

    get: str | None = None
    post: str | None = None
    put: str | None = None
    patch: str | None = None
    delete: str | None = None
    python: str | None = None
    headers: dict[str, str] = {}
    query: dict[str, Any] = {}
    body: Any = None
    form: dict[str, Any] | None = None
    timeout: Duration | None = None
    output: Any = None


class Lookup(Target):
    done: str | None = None
    absent: str | None = None
    refused: str | None = None
    pending: str | None = None
    tries: int = 5
    every: Duration = timedelta(seconds=2)


class Call(Target):
    manual: str | None = None
    key: str | None = None
    answers: Answers = Answers()
    retries: int | None = None
    backoff: Duration = timedelta(seconds=1)
    confirm_within: Duration | None = None
    lookup: Lookup | None = None
    on_unknown: list[Way] | None = None


class Step(Section):
    name: str
    participant: str | None = None
    description: str = ""
    when: str | None = None
    do: Call
    undo: Call | Literal["none"] | None = None
    undo_after: list[str] | None = None
    irreversible: bool = False
    correct: Call | None = None
    resource: str | None = None
    expires_after: Duration | None = None
    on_failure: Literal["compensate", "review"] = "compensate"
    evidence: str = ""

    def call(self, kind: Kind) -> Call | None:
        call = getattr(self, kind)
        return call if isinstance(call, Call) else None


class Rate(Section):
    calls: int
    per: Duration


class OAuth2(Section):
    token_url: str
    client_id: str
    client_secret: str
    scope: str = ""
    audience: str = ""
    auth: Literal["basic", "body"] = "basic"


class Webhook(Section):
    scheme: Literal["stripe", "standard"]
    secret: str
    operation: str  # An expression over `body` and `headers` that gives the operation's key.


class Participant(Section):
    url: str | None = None
    headers: dict[str, str] = {}
    timeout: Duration = timedelta(seconds=10)
    idempotent_for: Duration | None = None
    settles_within: Duration = timedelta(minutes=5)
    answers: Answers = Answers()
    rate: Rate | None = None
    oauth2: OAuth2 | None = None
    webhook: Webhook | None = None


class Halt(Section):
    unknowns: int = 5
    within: Duration = timedelta(minutes=5)


class Review(Section):
    team: str = ""
    due: Duration = timedelta(hours=4)
    approve: list[Literal["attest", "resume", "compensate", "reissue", "waive", "repin"]] = []
    recheck: Duration | None = None


EventName = Literal[
    "run.ended",
    "run.cancelled",
    "case.opened",
    "case.overdue",
    "case.resolved",
    "workflow.halted",
    "participant.paused",
]


class Notify(Section):
    url: str
    secret: str | None = None
    events: list[EventName] | None = None  # None means all of them.
    format: Literal["json", "slack"] = "json"


class Policy(Section):
    workflow: str
    description: str = ""
    input: list[str] | dict[str, Any] = []
    search: list[str] = []
    deadline: Duration | None = None
    on_cancel: Literal["compensate", "keep"] = "compensate"
    halt: Halt | Literal[False] = Halt()
    review: Review = Review()
    labels: dict[Literal["completed", "compensated", "accepted"], str] = {}
    redact: list[str] = []
    notify: list[Notify] = []
    participants: dict[str, Participant] = {}
    steps: list[Step]
    output: Any = None

    @cached_property
    def by_name(self) -> dict[str, Step]:
        return {step.name: step for step in self.steps}

    def participant_of(self, step: Step) -> Participant:
        """A step of Python or manual calls need name no participant, and gets the default contract."""
        return self.participants[step.participant] if step.participant else DEFAULT_PARTICIPANT

    def undo_waits_for(self, step: Step) -> list[str]:
        if step.undo_after is not None:
            return step.undo_after
        names = list(self.by_name)
        return names[names.index(step.name) + 1 :]


DEFAULT_PARTICIPANT = Participant()
