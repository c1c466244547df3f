"""Which cases are meant. The queue, the API and bulk jobs all ask in these words."""

from datetime import timedelta
from enum import StrEnum
from typing import Annotated, Any
from uuid import UUID

from django.db.models import Q
from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from ledger import clock
from ledger.access.models import User
from ledger.filters import Filter
from ledger.policy import durations
from ledger.rules.causes import CauseKind
from review.models import Case
from review.models.case import UNRESOLVED, Cases, CaseState

Age = Annotated[timedelta, BeforeValidator(durations.parse), WithJsonSchema({"type": "string"})]


class Tab(StrEnum):
    OPEN = "open"
    UNCLAIMED = "unclaimed"
    MINE = "mine"
    OVERDUE = "overdue"
    APPROVAL = "approval"
    RESOLVED = "resolved"

    @property
    def label(self) -> str:
        return {Tab.OPEN: "All open", Tab.APPROVAL: "Awaiting approval"}.get(self) or self.capitalize()

    def condition(self, user: User) -> Q:
        return {
            Tab.OPEN: UNRESOLVED,
            Tab.UNCLAIMED: UNRESOLVED & Q(owner=""),
            Tab.MINE: UNRESOLVED & Q(owner=user.username),
            Tab.OVERDUE: UNRESOLVED & Q(due_at__lte=clock.now()),
            Tab.APPROVAL: UNRESOLVED & Q(state=CaseState.AWAITING_APPROVAL),
            Tab.RESOLVED: ~UNRESOLVED,
        }[self]


class CaseFilter(Filter):
    tab: Tab | None = Field(None, description="One of the queue's tabs.")
    state: CaseState | None = None
    open: bool | None = Field(None, description="True for every state but resolved.")
    workflow: str | None = None
    key: str | None = None
    run: UUID | None = None
    team: str | None = None
    participant: str | None = None
    step: str | None = None
    cause: CauseKind | None = None
    owner: str | None = None
    older_than: Age | None = Field(None, description="Since it was opened, such as `30m`.")
    younger_than: Age | None = None

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: Any) -> Any:
        """Letter case matters only in a key. Forms send empty fields, which only a strict filter keeps."""
        if not isinstance(given, dict):
            return given
        tidy = dict(given)
        for name, value in given.items():
            if isinstance(value, str):
                tidy[name] = value.strip() if name == "key" else value.strip().lower()
        strict = cls.model_config.get("extra") == "forbid"
        return {name: value for name, value in tidy.items() if strict or value != ""}

    def cases(self, user: User) -> Cases:
        return self.cases_on_any_tab().filter(self.tab.condition(user) if self.tab else Q())

    def cases_on_any_tab(self) -> Cases:
        same = self.model_dump(
            include={"state", "workflow", "key", "run", "team", "participant", "step", "owner"}
        )
        lookups = same | {
            "kind": self.cause,
            "resolved_at__isnull": self.open,
            "id__lt": _opened_before(self.older_than),
            "id__gte": _opened_before(self.younger_than),
        }
        # Saying so lets PostgreSQL keep to its index of open cases.
        cases = Case.objects.all() if self.state in (None, CaseState.RESOLVED) else Case.objects.unresolved()
        return cases.filter(**{name: value for name, value in lookups.items() if value is not None})

    @property
    def criteria(self) -> dict[str, str]:
        """All but the tab, as a URL has them."""
        return {
            name: durations.write(value) if isinstance(value, timedelta) else str(value)
            for name, value in self
            if value is not None and name != "tab"
        }

    def __str__(self) -> str:
        words = [f"{name} {value}".replace("_than", " than") for name, value in self.criteria.items()]
        return ", ".join([(self.tab or Tab.OPEN).label, *words])


def _opened_before(age: timedelta | None) -> UUID | None:
    return None if age is None else clock.first_id_at(clock.now() - age)
