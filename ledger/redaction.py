"""Masking a policy's `redact` fields: by name at any depth, and by value wherever they were copied to."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, Self
from urllib.parse import quote, quote_plus, unquote_plus

from ledger.callback_urls import TOKEN
from ledger.policy.expressions import leaves
from ledger.policy.values import parse_answer
from ledger.rules.events import Payload
from ledger.store import Loaded

MASK = "[redacted]"
# A shorter value, such as a quantity of 1, is masked only where it stands alone, or it would blot out ids.
UNMISTAKABLE_LENGTH = 6

_PAIR = re.compile(r"(?<![^?&])([^?&=\s]+)=([^&#]*)")


class Redactor:
    """With no names it masks only callback signatures, which nobody but their participant may see."""

    def __init__(self, names: Iterable[str] = (), *, sources: Iterable[Any] = ()) -> None:
        self._names = frozenset(name.casefold() for name in names)
        self._values = frozenset(self._values_in(list(sources))) if self._names else frozenset()
        self._pattern = _any_of(self._values)

    @classmethod
    def of(cls, run: Loaded) -> Self:
        """A field that a later version redacts is masked on older runs too."""
        names = [*run.policy.redact, *run.row.workflow.spec.redact]
        snapshot = run.snapshot
        return cls(names, sources=[snapshot.input, *(step.output for step in snapshot.steps.values())])

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {
                self.text(key): MASK if key.casefold() in self._names else self.value(item)
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if isinstance(value, str):
            return self.text(value)
        return MASK if isinstance(value, int | float) and str(value) in self._values else value

    def text(self, text: str) -> str:
        """Free text, a URL or a form."""
        text = TOKEN.sub(rf"\1.{MASK}", text)
        if self._names:
            text = _PAIR.sub(self._pair, text)
        return self._pattern.sub(MASK, text) if self._pattern else text

    def payload(self, payload: Payload) -> dict[str, Any]:
        """Its head, with its `body` if it has one: as a value if that is JSON, and otherwise as text."""
        shown = dict(payload.head)
        if payload.body:
            shown["body"] = payload.body.decode("utf-8-sig", "replace")
            with suppress(ValueError, RecursionError):
                shown["body"] = parse_answer(payload.body)
        return self.value(shown)

    def _pair(self, pair: re.Match[str]) -> str:
        parts = re.split(r"[\[\].]", unquote_plus(pair[1]).casefold())
        return pair[0] if self._names.isdisjoint(parts) else f"{pair[1]}={MASK}"

    def _values_in(self, source: Any) -> Iterator[str]:
        for path, leaf in leaves(source):
            named = any(isinstance(key, str) and key.casefold() in self._names for key in path)
            if named and leaf not in (None, "") and not isinstance(leaf, bool):
                yield str(leaf)


def _any_of(values: frozenset[str]) -> re.Pattern[str] | None:
    patterns = []
    for value in sorted(values, key=len, reverse=True):  # One may be the start of another.
        spellings = {value, json.dumps(value)[1:-1], quote(value, safe=""), quote_plus(value)}
        either = "|".join(map(re.escape, spellings))
        patterns.append(either if len(value) >= UNMISTAKABLE_LENGTH else rf"(?<![\w.-])(?:{either})(?![\w-])")
    return re.compile("|".join(patterns), re.IGNORECASE) if patterns else None
