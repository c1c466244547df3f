"""Which runs, or which audit entries, are meant. The console, the API and exports all ask in these words.

Each filter walks one index in order, so a page costs the same whether its matches are common or rare.
"""

from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from typing import Annotated, Any, Self
from uuid import UUID

from django.contrib.postgres.expressions import ArraySubquery
from django.db.models import BooleanField, F, Func, OuterRef, QuerySet, Subquery, TextField, UUIDField, Value
from django.db.models.functions import Cast
from django.db.models.lookups import IsNull
from django.utils import timezone
from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    StringConstraints,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from ledger import clock
from ledger.access.models import AuditEntry
from ledger.models import PolicyVersion, RecoveryRule, Run, Step, Workflow
from ledger.models.step import ROUTINE
from ledger.paging import DEFAULT_LIMIT, BadCursor, Page, paginate
from ledger.policy.limits import MAX_COUNT
from ledger.policy.values import BadInput
from ledger.rules.states import ENDED, RunState, StepState

_any_case = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Name = Annotated[str, _any_case]
Text = Annotated[str, StringConstraints(strip_whitespace=True)]


def _moment(days_later: int) -> BeforeValidator:
    def read(given: Any) -> datetime:
        text = str(given).strip().upper()
        try:
            moment = datetime.fromisoformat(text)
            with suppress(ValueError):
                moment = datetime.combine(date.fromisoformat(text) + timedelta(days_later), time())
            return (moment if moment.tzinfo else timezone.make_aware(moment)).astimezone(UTC)
        except (ValueError, OverflowError):
            raise ValueError("Write a day or a time, as 2030-01-31 or 2030-01-31T09:30Z") from None

    return BeforeValidator(read)


class Filter(BaseModel):
    @classmethod
    def read(cls, given: dict[str, Any]) -> Self:
        """Raises BadInput, which names each field at fault."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            faults = [(str(each["loc"][0]), each["msg"]) for each in error.errors()]
            raise BadInput([(name, why.removeprefix("Value error, ")) for name, why in faults]) from None


class Period(Filter):
    since: Annotated[datetime, _moment(0), WithJsonSchema({"type": "string"})] | None = Field(
        None, title="From", description="An ISO day or time. With no offset, it is UTC for a program."
    )
    until: Annotated[datetime, _moment(1), WithJsonSchema({"type": "string"})] | None = Field(
        None, title="To", description="Up to this time, or to the end of this day."
    )

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends the fields that were left empty too."""
        return {name: value for name, value in given.items() if str(value).strip()}


class Along(Func):
    """`column = value`, for rows that are then ordered by that column first.

    Given a plain equality, PostgreSQL may walk the whole table from its newest row, hoping to meet matches
    early. It cannot see through an array, so only the index that starts with the column gives the order.
    """

    template, arg_joiner = "%(expressions)s])", " = ANY(ARRAY["
    output_field = BooleanField()

    def __init__(self, column: str, value: Any) -> None:
        super().__init__(F(column), Cast(Value(str(value)), TextField()) if isinstance(value, str) else value)


StateChoice = StrEnum("StateChoice", [*RunState, "under_way"])  # type: ignore[misc]
UNDER_WAY = [RunState.QUEUED, RunState.RUNNING, RunState.COMPENSATING]


class RunFilter(Period):
    workflow: Name | None = None
    version: int | None = Field(None, ge=1, le=MAX_COUNT, description="Of the policy that it is pinned to.")
    key: Text | None = None
    state: Annotated[StateChoice, _any_case] | None = Field(
        None, description="`under_way` is queued, running or compensating."
    )
    step_state: Annotated[StepState, _any_case] | None = Field(
        None, title="Step outcome", description="One of its steps is now in this state."
    )
    participant: Name | None = Field(
        None, description="It has started a step there: with `step_state`, that step."
    )
    attended: bool | None = Field(
        None, title="Person involved", description="Whether a person has acted on it."
    )

    def page(self, *, cursor: str = "", limit: int = DEFAULT_LIMIT) -> Page[Run]:
        """Newest first. The cursor is a run's id."""
        try:
            ends = [UUID(cursor)] if cursor else []
        except ValueError:
            raise BadCursor from None
        ends += [clock.first_id_at(self.until)] if self.until else []
        bounds = _given(lt=min(ends, default=None), gte=self.since and clock.first_id_at(self.since))
        ids = sorted(self._newest(bounds, limit + 1), reverse=True)[: limit + 1]
        runs = list(Run.objects.filter(id__in=ids[:limit]).order_by("-id"))
        return Page(runs, str(ids[limit - 1]) if len(ids) > limit else None)

    def _newest(self, bounds: dict[str, UUID], count: int) -> list[UUID]:
        """The ids of at least the newest `count`, by way of the narrowest index that applies."""
        runs = Run.objects.filter(**{f"id__{how}": id for how, id in bounds.items()})
        runs = runs.filter(**_given(attended=self.attended, key=self.key))
        policies = self._policies()
        walks_steps = self.step_state not in (None, *ROUTINE) and not self.key
        states = self._states(narrower=policies is not None or bool(self.attended))
        if states is None or walks_steps or self.key:  # Otherwise it would undo `Along`.
            runs = runs.filter(**_given(state__in=self._asked_states))
        steps = Step.objects.filter(**{f"run__id__{how}": id for how, id in bounds.items()})
        steps = steps.filter(**_given(participant=self.participant))
        pinned = runs if policies is None else runs.filter(policy__in=policies)

        if walks_steps:
            found = steps.filter(Along("state", self.step_state), _has(pinned.filter(id=OuterRef("run"))))
            found = found.order_by("-state", "-run_id").distinct("state", "run_id")
            return list(found.values_list("run", flat=True)[:count])

        if self.step_state or self.participant:
            has_step = _has(steps.filter(run=OuterRef("id"), **_given(state=self.step_state)))
            runs, pinned = runs.filter(has_step), pinned.filter(has_step)
        matches = pinned.values_list("id", flat=True)
        if self.key:
            return list(matches.filter(workflow__in=list(Workflow.objects.values_list("name", flat=True))))
        if states is not None:
            in_state = (matches.filter(Along("state", state)).order_by("-state", "-id") for state in states)
            return [id for each in in_state for id in each[:count]]
        if policies is None or self.attended:
            return list(matches.order_by("-id")[:count])

        of_one = runs.filter(Along("policy", OuterRef("id"))).order_by("-policy_id", "-id").values("id")
        ids = Func(ArraySubquery(of_one[:count]), function="unnest", output_field=UUIDField())
        merged = PolicyVersion.objects.filter(id__in=policies).annotate(run=ids).order_by("-run")
        return list(merged.values_list("run", flat=True)[:count])

    def _states(self, *, narrower: bool) -> list[RunState] | None:
        """The states to walk, if any. Nearly all runs complete, so any index is narrower than that."""
        if self.step_state is StepState.REQUESTED:  # No run ends with a step that is.
            return [state for state in self._asked_states or RunState if state not in ENDED]
        return None if narrower and self.state == RunState.COMPLETED else self._asked_states

    @property
    def _asked_states(self) -> list[RunState] | None:
        return UNDER_WAY if self.state == "under_way" else [RunState(self.state)] if self.state else None

    def _policies(self) -> list[UUID] | None:
        if not (self.workflow or self.version or self.participant):
            return None
        policies = PolicyVersion.objects.filter(**_given(workflow=self.workflow, version=self.version))
        if self.participant:
            policies = policies.filter(
                id__in=RecoveryRule.objects.filter(participant=self.participant).values("policy")
            )
        return list(policies.values_list("id", flat=True))


class AuditFilter(Period):
    actor: Text | None = Field(None, description="A user name, or `shell:NAME` for the command line.")
    kind: Name | None = Field(None, description="Such as `case.attest` or `denied`.")
    run: UUID | None = None

    def page(self, *, cursor: str = "", limit: int = DEFAULT_LIMIT) -> Page[AuditEntry]:
        """Newest first."""
        actor = self.actor if not self.actor or ":" in self.actor else self.actor.lower()
        entries = AuditEntry.objects.filter(**_given(at__gte=self.since, at__lt=self.until))
        # Services start runs all day, so that one kind is wider than most actors.
        chosen = (
            _given(actor=actor, kind=self.kind)
            if self.kind == "run.start"
            else _given(kind=self.kind, actor=actor)
        )
        if self.run:
            entries, chosen = entries.filter(id__in=self._about_run(), **chosen), {}
        along = next(iter(chosen), "")
        if along:
            entries = entries.filter(Along(along, chosen.pop(along)), **chosen)
        return paginate(entries.order_by("-at", "-id"), cursor=cursor, limit=limit, along=along)

    def _about_run(self) -> list[int]:
        return list(AuditEntry.objects.filter(run_id=self.run).values_list("id", flat=True))


def _has(rows: QuerySet[Any]) -> IsNull:
    """EXISTS, asked row by row. As a join, PostgreSQL might answer it by reading a whole table."""
    return IsNull(Subquery(rows.order_by().values("id")[:1]), False)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
