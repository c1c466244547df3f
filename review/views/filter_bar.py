"""The controls above a list. They only draw its filter, which reads the query as it does for the API.

They are not a Django form, whose widgets take a template for each option and a fifth of the page's time.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Generic, Self, TypeVar

from django.http import QueryDict
from django.utils import timezone

from ledger.filters import Period
from ledger.policy.values import BadInput

Chosen = TypeVar("Chosen", bound=Period)
Choices = Mapping[str, str]  # Each value's label.


@dataclass
class Control:
    name: str
    label: str
    value: str
    type: str = "text"  # That of an <input>, or "select".
    choices: Choices = field(default_factory=dict)  # For an input, they are only suggestions.
    error: str = ""

    def offering(self, choices: Choices) -> Self:
        """As a menu. An address can name a value that is not on offer, and that is shown too."""
        shown = {"": "Any", **choices}
        shown.setdefault(self.value, self.value)
        return replace(self, type="select", choices=shown)


def named(names: Iterable[str]) -> Choices:
    return {name: name for name in sorted(names)}


class FilterBar(Generic[Chosen]):
    """A control for each field of a filter. If that cannot be read, `chosen` is None and they say why."""

    def __init__(
        self, schema: type[Chosen], query: QueryDict, menus: Mapping[str, Choices], *, by_day: bool = False
    ) -> None:
        self.controls = {
            name: Control(name, about.title or name.capitalize(), query.get(name, "").strip())
            for name, about in sorted(
                schema.model_fields.items(), key=lambda each: each[0] in Period.model_fields
            )
        }
        self.narrowed = any(control.value for control in self.controls.values())
        self.chosen: Chosen | None = None
        try:
            self.chosen = schema.read(query.dict())
        except BadInput as refusal:
            for name, why in refusal.problems:
                self.controls[name].error = f"{why}."

        for name, control in self.controls.items():
            value = getattr(self.chosen, name, None)
            if isinstance(value, datetime):
                control.type, control.value = _as_input(control.value, timezone.localtime(value))
            elif name in Period.model_fields and not control.value:
                control.type = "date" if by_day else "datetime-local"
            elif value is not None:
                control.value = str(value).lower() if isinstance(value, bool) else str(value)
        self.controls |= {name: self.controls[name].offering(choices) for name, choices in menus.items()}


def _as_input(given: str, local: datetime) -> tuple[str, str]:
    """A day stays a day, since a period that ends with it takes in all of it."""
    with suppress(ValueError):
        return "date", date.fromisoformat(given).isoformat()
    return "datetime-local", local.replace(tzinfo=None).isoformat(timespec="seconds")
