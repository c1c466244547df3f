"""What a policy may say. The field names are the keys of the policy file."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from ledger.policy.approve import Approve
from ledger.policy.business import Amount, Figure
from ledger.policy.calls import Call, Kind, Target, expressions_of
from ledger.policy.expressions import (
    MissingValue,
    as_template,
    expressions_in,
)
from ledger.policy.fields import (
    Count,
    Filled,
    Keys,
    Listed,
    Name,
    Names,
    Period,
    Short,
    Test,
    Text,
    Word,
    keys_listed,
    word,
)
from ledger.policy.items import step_name
from ledger.policy.limits import MAX_ITEMS, MAX_STEPS
from ledger.policy.names import declared_in, fields_meant
from ledger.policy.notify import Notify
from ledger.policy.participants import Participant
from ledger.policy.section import Section
from ledger.policy.waits import Approval, WaitFor

Ending = Literal["completed", "compensated", "accepted"]


def _undo(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, dict | Call):
        return Call.model_validate(value, context=info.context)
    if word(value) != "none":
        raise ValueError("An undo is a call, or `none`. Write one such as {delete: /holds/1}.")
    return "none"


class Step(Section):
    name: Name
    participant: Filled | None = None
    description: Text = ""
    after: Names | None = None  # If None, all the earlier steps.
    when: Test | None = None
    for_each: Test | None = None
    concurrency: Annotated[Count, Field(le=MAX_ITEMS)] = 1
    do: Call | None = None  # Exactly one of these three.
    wait: WaitFor | None = None
    approval: Approval | None = None
    undo: Annotated[Call | Literal["none"], BeforeValidator(_undo)] | None = None
    undo_after: Names | None = None
    irreversible: bool = False
    correct: Call | None = None
    supersedes: Filled | None = None
    resource: Filled | None = None
    expires_after: Period | None = None
    on_failure: Annotated[Literal["compensate", "review", "continue"], Word] = "compensate"
    evidence: Text = ""
    link: Filled | None = None

    @cached_property
    def waits(self) -> bool:
        return bool(self.wait or self.approval)

    @cached_property
    def has_effect(self) -> bool:
        return not (self.waits or self.undo == "none")

    @cached_property
    def longest_wait(self) -> timedelta | None:
        """None if the policy gives it no length."""
        if self.approval:
            return self.approval.within
        return self.wait.length if self.wait else None

    @cached_property
    def can_fail(self) -> bool:
        """A wait fails only by running out of time."""
        return not self.wait or bool(self.wait.within)

    @cached_property
    def expressions(self) -> list[str]:
        """All that it works out on its way forward."""
        templates = [self.wait and self.wait.until, self.approval and self.approval.ask]
        sent = expressions_of(self.do) if self.do else expressions_in(templates)
        return [*filter(None, (self.when, self.for_each)), *sent]

    def call(self, kind: Kind) -> Call | None:
        call = getattr(self.do if kind is Kind.ABORT else self, kind, None)
        return call if isinstance(call, Call) else None

    def with_calls(self, change: Callable[[Call], Call]) -> "Step":
        calls = {kind.value: change(call) for kind in Kind if (call := self.call(kind))}
        if abort := calls.pop(Kind.ABORT, None):
            calls[Kind.DO] = calls[Kind.DO].amended(abort=abort)
        return self.amended(**calls)


class Implied(Section):
    """The defaults that no one key holds. A file cannot set them."""

    do_retries: int = 2
    undo_retries: int = 5  # For a correction and an abort too.
    confirm_within: Period = timedelta(hours=1)
    participant: Participant = Participant()  # For a step of Python or manual calls, which need name none.

    def retries_of(self, kind: Kind, call: Call) -> int:
        if call.retries is not None:
            return call.retries
        return self.do_retries if kind is Kind.DO else self.undo_retries


class Halt(Section):
    unknowns: Count = 5
    within: Period = timedelta(minutes=5)


def _halt(value: Any, info: ValidationInfo) -> Any:
    if isinstance(value, dict | Halt):
        return Halt.model_validate(value, context=info.context)
    if not isinstance(value, bool):
        raise ValueError("This is not a halt. Write false, or {unknowns: 5, within: 5m}.")
    return value and Halt()


class Review(Section):
    team: Short = ""
    due: Period = timedelta(hours=4)
    approve: Approve = []
    recheck: Period | None = None
    # More, or longer, would crowd out the dialog that offers them.
    reasons: Annotated[list[Annotated[Filled, Field(max_length=200)]], Field(max_length=12), Listed] = []

    @cached_property
    def guarded(self) -> dict[str, str]:
        """The actions that can need a second operator, each with its test. With none, it always does."""
        written = self.approve if isinstance(self.approve, dict) else dict.fromkeys(self.approve, True)
        return {action: "" if test is True else test for action, test in written.items() if test}


def _input(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    keys = keys_listed(value)
    if not all(isinstance(key, str) and key.strip() for key in keys):
        raise ValueError("This must be a list of required keys, or a JSON Schema. Write [order_id, amount].")
    return [key.strip() for key in keys]


def _default_on_failure(value: Any) -> Any:
    if word(value) == "continue":
        raise ValueError(
            "A run cannot go on without every step. Put `continue` on each that it can do without."
        )
    return word(value)


class Policy(Section):
    workflow: Name
    description: Text = ""
    teams: Keys = []
    input: Annotated[
        list[str] | dict[str, Any], BeforeValidator(_input, json_schema_input_type=list[str] | dict | str)
    ] = []
    search: Keys = []
    amount: Amount | None = None
    show: dict[Short, Figure] = {}
    deadline: Period | None = None
    on_cancel: Annotated[Literal["compensate", "keep"], Word] = "compensate"
    halt: Annotated[Halt | Literal[False], BeforeValidator(_halt, json_schema_input_type=Halt | bool)] = (
        Halt()
    )
    review: Review = Review()
    labels: dict[Annotated[Ending, Word], Filled] = {}
    redact: Keys = []
    notify: Annotated[list[Notify], Listed] = []
    participants: dict[Name, Participant] = {}
    # For the steps that don't say. Read it from the step.
    on_failure: Annotated[Literal["compensate", "review"], BeforeValidator(_default_on_failure)] = (
        "compensate"
    )
    steps: Annotated[list[Step], Field(min_length=1, max_length=MAX_STEPS)]
    output: Annotated[Any, AfterValidator(as_template)] = None

    _implied: Implied = PrivateAttr(Implied())

    def model_post_init(self, context: Any) -> None:
        if context:
            self._implied = Implied.model_validate({}, context=context)

    @model_validator(mode="after")
    def _note_secrets(self) -> Self:
        for step in self.steps:
            if contract := self.participants.get(step.participant or ""):
                with suppress(MissingValue):  # The checks report a template that does not parse.
                    contract._secrets = contract._secrets.union(*(each.secrets for each in _targets_in(step)))
        return self

    @cached_property
    def implied(self) -> Implied:
        return self._implied

    @field_validator("search", "redact")
    @classmethod
    def _as_meant(cls, entries: list[str], info: ValidationInfo) -> list[str]:
        """For a stored policy too, or one that says `card email` would mask nothing."""
        return fields_meant(entries, set(declared_in(info.data.get("input"))))

    @field_validator("steps")
    @classmethod
    def _inherit_on_failure(cls, steps: list[Step], info: ValidationInfo) -> list[Step]:
        if info.data.get("on_failure") != "review":
            return steps
        return [
            step if "on_failure" in step.model_fields_set else step.amended(on_failure="review")
            for step in steps
        ]

    @cached_property
    def by_name(self) -> dict[str, Step]:
        return {step.name: step for step in self.steps}

    @cached_property
    def worked_out(self) -> dict[object, Any]:
        """Where the rules keep what they derive from it, since a policy never changes."""
        return {}

    def redacted_under(self, latest: "Policy") -> list[str]:
        """What is masked on this version's runs: its own fields, and those of its workflow's latest."""
        return [*self.redact, *latest.redact]

    def participant_of(self, step: Step) -> Participant:
        return self.participants[step.participant] if step.participant else self.implied.participant

    def step_of(self, name: str) -> Step:
        """The step with this name, or the one that it is an item of."""
        return self.by_name[step_name(name)]

    @cached_property
    def has_lists(self) -> bool:
        return any(step.for_each for step in self.steps)

    @cached_property
    def ancestors(self) -> dict[str, frozenset[str]]:
        """For each step, all that it comes after, directly or not."""
        found: dict[str, frozenset[str]] = {}
        for step in self.steps:
            if step.after is None:
                found[step.name] = frozenset(found)
            else:  # The checks report a name that is not an earlier step's.
                named = found.keys() & step.after
                found[step.name] = frozenset(named).union(*(found[name] for name in named))
        return found

    def descendants(self, step: Step) -> list[str]:
        return [name for name, ancestors in self.ancestors.items() if step.name in ancestors]

    @cached_property
    def superseders(self) -> dict[str, list[Step]]:
        """By the name of the step that they supersede."""
        found: dict[str, list[Step]] = {}
        for step in self.steps:
            if step.supersedes:
                found.setdefault(step.supersedes, []).append(step)
        return found

    def undo_waits_for(self, step: Step) -> list[str]:
        if step.undo_after is None:
            return self.descendants(step)
        names = dict.fromkeys(step.undo_after)
        for later in self.steps:  # A step that is superseded is undone when its superseder is.
            if later.supersedes in names and later.name != step.name:
                names[later.name] = None
        return list(names)


def _targets_in(section: Section) -> Iterator[Target]:
    for inner in vars(section).values():
        if isinstance(inner, Target):
            yield from (inner, *_targets_in(inner))
