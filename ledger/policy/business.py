"""What a policy tells people about a run: its amount, its words with the values filled in, and its links.

No move depends on any of it, so nothing here raises.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import quote, unquote

from pydantic import BeforeValidator

from ledger.policy import unreadable
from ledger.policy.decimals import Number
from ledger.policy.expressions import MissingValue, Scope, evaluate, parse_expression, parse_template
from ledger.policy.fields import Filled, Word
from ledger.policy.limits import MAX_SHOWN_CHARS, MAX_SHOWN_STEPS, MAX_URL_CHARS
from ledger.policy.money import Money, Unit, read_money
from ledger.policy.section import Section
from ledger.policy.values import UNSTORABLE, to_json

ROOTS = frozenset({"input", "steps", "failed", "run", "operation", "item", "index"})
NO_VALUE = "(no value)"
LEADING = 3

# Gives what may be shown of an expression's value.
Mask = Callable[[str, Any], Any]
Figure = Annotated[Filled, BeforeValidator(lambda value: str(value) if isinstance(value, Number) else value)]

# The scheme and host, and the character that ends them.
_ORIGIN = re.compile(r"https?://(?:[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::[0-9]{1,5})?(?:[/?#]|\Z)", re.IGNORECASE)
_URL_PUNCTUATION = "%/?#:@!$&'()*+,;=[]"


class Amount(Section):
    value: Figure
    currency: Filled
    unit: Annotated[Unit, Word] = "major"


@dataclass(frozen=True)
class Brief:
    """How much a run is about, and whose it is."""

    amount: Money | None = None
    show: dict[str, str | None] = field(default_factory=dict)  # In the policy's order. None is missing.

    @property
    def shown(self) -> list[tuple[str, str | None]]:
        """For a template, where a label such as `items` would hide the mapping's own method."""
        return list(self.show.items())

    @cached_property
    def lead(self) -> list[tuple[str, str]]:
        """The labels and values that a row has room for."""
        return [(label, text) for label, text in self.shown[:LEADING] if text]

    def __bool__(self) -> bool:
        return bool(self.amount or self.lead)

    @property
    def whose(self) -> str:
        return ", ".join(f"{label}: {text}" for label, text in self.lead)

    def __str__(self) -> str:
        return ", ".join(filter(None, [str(self.amount or ""), self.whose]))

    def as_json(self) -> dict[str, Any]:
        return {"amount": self.amount and self.amount.as_json(), "show": self.show}

    def as_columns(self) -> dict[str, Any]:
        """For an export, where a spreadsheet must be able to add up the values."""
        amount = self.amount.as_json() if self.amount else {}
        value = Number(amount["value"]) if amount else None
        return {"amount": value, "currency": amount.get("currency"), "show": self.show}


def unmasked(expression: str, value: Any) -> Any:
    return value


def money_of(amount: Amount, scope: Scope, mask: Mask = unmasked) -> Money | None:
    value, currency = (_whole(template, scope, mask) for template in (amount.value, amount.currency))
    return read_money(value, currency, amount.unit)


def _whole(template: str, scope: Scope, mask: Mask) -> str | None:
    """None unless every value in it is there, and may be shown."""
    try:
        parsed = parse_template(template)
    except MissingValue:
        return None
    text = parsed.texts[0]
    for expression, after in zip(parsed.expressions, parsed.texts[1:], strict=True):
        if (piece := _piece(expression, scope, mask)) is None:
            return None
        text += piece + after
    return text


def _piece(expression: str, scope: Scope, mask: Mask) -> str | None:
    value = _value(expression, scope)
    is_plain = isinstance(value, str | int | float | Number) and not isinstance(value, bool)
    return str(value) if is_plain and mask(expression, value) == value else None


def _value(expression: str, scope: Scope) -> Any:
    try:
        return unreadable.as_null(evaluate(expression, scope, steps=MAX_SHOWN_STEPS))
    except MissingValue:
        return None


def is_ours(expression: str) -> bool:
    """Whether it is filled in. Other text between `${` and `}`, such as a shell's variable, is left alone."""
    try:
        reads = parse_expression(expression).reads
    except MissingValue:
        return False
    return all(path and path[0] in ROOTS for path in reads)


def in_words(template: str, scope: Scope, mask: Mask = unmasked) -> str:
    def filled(expression: str) -> str:
        value = _value(expression, scope)
        # It is cut only once it is masked, since part of a value would not be found.
        return NO_VALUE if value is None else _shortened(_written(mask(expression, value)))

    return _replaced(template, filled)


def without_values(template: str, gap: str = "…") -> str:
    """As for the journal, which cannot be erased."""
    return _replaced(template, lambda _: gap)


def _replaced(template: str, fill: Callable[[str], str]) -> str:
    try:
        parsed = parse_template(template)
    except MissingValue:
        return template
    text = parsed.texts[0]
    for expression, after in zip(parsed.expressions, parsed.texts[1:], strict=True):
        text += (fill(expression) if is_ours(expression) else f"${{{expression}}}") + after
    return text


def _written(value: Any) -> str:
    if isinstance(value, list) and not any(isinstance(item, dict | list) for item in value):
        return ", ".join(NO_VALUE if item is None else _written(item) for item in value)
    return value if isinstance(value, str) else to_json(value)


def _shortened(text: str) -> str:
    text = UNSTORABLE.sub("\ufffd", " ".join(text.split()))
    return text if len(text) <= MAX_SHOWN_CHARS else f"{text[: MAX_SHOWN_CHARS - 1]}…"


def is_setting(expression: str) -> bool:
    return bool(re.fullmatch(r"env\.\w+", expression, re.ASCII))


def has_origin(start: str, *, is_whole: bool) -> bool:
    """Whether the host is settled by this much of a link, whatever follows it."""
    found = _ORIGIN.match(start)
    return bool(found and (is_whole or found[0].endswith(("/", "?", "#"))))


def link_of(template: str, scope: Scope, mask: Mask = unmasked) -> str | None:
    """Only the policy and `env` have a say in the host. A run's values come after it, percent-encoded."""
    try:
        parsed = parse_template(template)
    except MissingValue:
        return None
    link = parsed.texts[0]
    for expression, after in zip(parsed.expressions, parsed.texts[1:], strict=True):
        if not (piece := _piece(expression, scope, mask)):
            return None
        if is_setting(expression):
            link += (piece.strip().rstrip("/") if after.startswith("/") else piece.strip()) + after
        elif has_origin(link, is_whole=False):
            link += quote(piece, safe="", errors="replace") + after
        else:
            return None
    link = quote(link, safe=_URL_PUNCTUATION)
    leads_elsewhere = any(unquote(part) in (".", "..") for part in link.partition("?")[0].split("/"))
    is_sound = has_origin(link, is_whole=True) and len(link) <= MAX_URL_CHARS and not leads_elsewhere
    return link if is_sound else None
