"""What a policy may say. The field names are the keys of the policy file."""

import re
from datetime import timedelta
from enum import StrEnum
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ledger.policy.expressions import as_template
from ledger.policy.fields import (
    Count,
    Duration,
    Filled,
    Listed,
    Name,
    Names,
    Period,
    Proof,
    Retries,
    Short,
    Test,
    Text,
    Timeout,
    Tries,
    Word,
    listed,
    word,
)
from ledger.policy.limits import MAX_STEPS

Way = Literal["lookup", "resend", "review"]
OnFailure = Annotated[Literal["compensate", "review"], Word]
Approvable = Literal["attest", "resume", "compensate", "reissue", "waive", "repin"]
Ending = Literal["completed", "compensated", "accepted"]
METHODS = ("get", "post", "put", "patch", "delete")


class Kind(StrEnum):
    """Which of a step's operations."""

    DO = "do"
    UNDO = "undo"
    CORRECT = "correct"


DEFAULT_RETRIES = {Kind.DO: 2, Kind.UNDO: 5, Kind.CORRECT: 5}


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, data: Any) -> Any:
        """Keys may be in any letter case, and one with nothing after it is as good as left out."""
        if not isinstance(data, dict):
            return data
        tidy = {}
        for written, value in data.items():
            key = word(written)
            if key not in cls.model_fields or (key != written and (key in data or key in tidy)):
                tidy[written] = value  # Refused as unknown, in its own spelling.
            elif value is not None:
                tidy[key] = value
        return tidy


class Answers(Section):
    """What an answer proves: each verdict maps to statuses or to a test."""

    done: Proof | None = None
    pending: Proof | None = None
    busy: Proof | None = None
    refused: Proof | None = None
    unknown: Proof | None = None


class Target(Section):
    """What is called: one HTTP method with its path, or a registered Python action."""

    get: Filled | None = None
    post: Filled | None = None
    put: Filled | None = None
    patch: Filled | None = None
    delete: Filled | None = None
    python: Filled | None = None
    headers: dict[Text, Text] = {}
    query: dict[str, Any] = {}
    body: Any = None
    form: dict[str, Any] | None = None
    timeout: Timeout | None = None
    output: Any = None

    @property
    def method(self) -> str:
        """The HTTP method in lower case. Empty for a Python or manual call."""
        return next((method for method in METHODS if getattr(self, method) is not None), "")

    @property
    def path(self) -> str:
        return getattr(self, self.method) if self.method else ""


class Lookup(Target):
    done: Test | None = None
    absent: Test | None = None
    refused: Test | None = None
    pending: Test | None = None
    tries: Tries = 5
    every: Period = timedelta(seconds=2)


class Call(Target):
    manual: Filled | None = None
    key: Filled | None = None
    answers: Answers = Answers()
    retries: Retries | None = None  # None means DEFAULT_RETRIES.
    backoff: Duration = timedelta(seconds=1)
    confirm_within: Period | None = None
    lookup: Lookup | None = None
    on_unknown: Annotated[list[Annotated[Way, Word]], Field(min_length=1), Listed] | None = None


def _undo(value: Any) -> Any:
    if isinstance(value, dict | Call):
        return Call.model_validate(value)
    if word(value) != "none":
        raise ValueError("An undo is a call, or `none`. Write one such as {delete: /holds/1}.")
    return "none"


class Step(Section):
    name: Name
    participant: Filled | None = None
    description: Text = ""
    when: Test | None = None
    do: Call
    undo: Annotated[Call | Literal["none"], BeforeValidator(_undo)] | None = None
    undo_after: Names | None = None
    irreversible: bool = False
    correct: Call | None = None
    resource: Filled | None = None
    expires_after: Period | None = None
    on_failure: OnFailure = "compensate"
    evidence: Text = ""

    def call(self, kind: Kind) -> Call | None:
        call = getattr(self, kind)
        return call if isinstance(call, Call) else None


class Rate(Section):
    calls: Count
    per: Period


def _rate(value: Any) -> Any:
    if isinstance(value, dict | Rate):
        return value
    found = re.fullmatch(r"([0-9]+) ?(?:/|per ) ?(.+)", " ".join(str(value).lower().split()))
    if not found:
        raise ValueError("This is not a rate. Write calls per time, such as 10/s or 600/min.")
    calls, per = found.groups()
    return {"calls": calls, "per": per if per[0].isdigit() else f"1{per}"}


class OAuth2(Section):
    token_url: Filled
    client_id: Filled
    client_secret: Filled
    scope: Text = ""
    audience: Text = ""
    auth: Annotated[Literal["basic", "body"], Word] = "basic"


class Webhook(Section):
    scheme: Annotated[Literal["stripe", "standard"], Word]
    secret: Filled
    operation: Test  # An expression over `body` and `headers` that gives the operation's key.


class Participant(Section):
    url: Filled | None = None
    headers: dict[Text, Text] = {}
    timeout: Timeout = timedelta(seconds=10)
    idempotent_for: Period | None = None
    settles_within: Duration = timedelta(minutes=5)
    answers: Answers = Answers()
    rate: Annotated[Rate, BeforeValidator(_rate)] | None = None
    oauth2: OAuth2 | None = None
    webhook: Webhook | None = None


class Halt(Section):
    unknowns: Count = 5
    within: Period = timedelta(minutes=5)


def _halt(value: Any) -> Any:
    if isinstance(value, dict | Halt):
        return Halt.model_validate(value)
    if not isinstance(value, bool):
        raise ValueError("This is not a halt. Write false, or {unknowns: 5, within: 5m}.")
    return value and Halt()


class Review(Section):
    team: Short = ""
    due: Period = timedelta(hours=4)
    approve: Annotated[list[Annotated[Approvable, Word]], Listed] = []
    recheck: Period | None = None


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
    url: Filled
    secret: Filled | None = None
    # None means all of them.
    events: Annotated[list[Annotated[EventName, Word]], Field(min_length=1), Listed] | None = None
    format: Annotated[Literal["json", "slack"], Word] = "json"


def _input(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    keys = listed(value)
    if not all(isinstance(key, str) and key.strip() for key in keys):
        raise ValueError("This must be a list of required keys, or a JSON Schema. Write [order_id, amount].")
    return [key.strip() for key in keys]


class Policy(Section):
    workflow: Name
    description: Text = ""
    input: Annotated[list[str] | dict[str, Any], BeforeValidator(_input)] = []
    search: Names = []
    deadline: Period | None = None
    on_cancel: Annotated[Literal["compensate", "keep"], Word] = "compensate"
    halt: Annotated[Halt | Literal[False], BeforeValidator(_halt)] = Halt()
    review: Review = Review()
    labels: dict[Annotated[Ending, Word], Filled] = {}
    redact: Names = []
    notify: Annotated[list[Notify], Listed] = []
    participants: dict[Name, Participant] = {}
    on_failure: OnFailure = "compensate"  # For the steps that don't say. Read it from the step.
    steps: Annotated[list[Step], Field(min_length=1, max_length=MAX_STEPS)]
    output: Annotated[Any, AfterValidator(as_template)] = None

    @field_validator("steps")
    @classmethod
    def _inherit_on_failure(cls, steps: list[Step], info: ValidationInfo) -> list[Step]:
        if info.data.get("on_failure") != "review":
            return steps
        return [
            step
            if "on_failure" in step.model_fields_set
            else step.model_copy(update={"on_failure": "review"})
            for step in steps
        ]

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
