from enum import StrEnum
from functools import cache
from typing import Any

from django.db import models


def choices(words: type[StrEnum]) -> list[tuple[str, str]]:
    return [(word.value, word.replace("_", " ").capitalize()) for word in words]


def unchecked_key(to: str, *, related_name: str = "+") -> Any:
    """A foreign key that the database does not check, for the tables that every saga writes.

    A checked one locks its parent row on each insert. Only `ledger.store` writes these, beside their parent.
    """
    return models.ForeignKey(
        to, models.DO_NOTHING, related_name=related_name, db_constraint=False, db_index=False
    )


class StateMachine(models.Model):
    """A model with one transition into each state of its `state` field."""

    state: Any

    class Meta:
        abstract = True

    def become(self, state: str) -> None:
        """Take the transition to `state`. Raises TransitionNotAllowed if there is none from here."""
        if state != self.state:
            getattr(self, _ways_in(type(self))[state])()

    @classmethod
    def permit(cls, old: str, new: str) -> None:
        """The same check with no instance at hand."""
        _try_transition(cls, old, new)


@cache
def _try_transition(model: Any, old: str, new: str) -> None:
    """Transitions have no conditions, so one trial holds for good."""
    model(state=old).become(new)


@cache
def _ways_in(model: Any) -> dict[str, str]:
    return {each.target: each.name for each in model._meta.get_field("state").get_all_transitions(model)}
