"""Masking a policy's `redact` fields: by name at any depth, and by value wherever they were copied to."""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from typing import Any, Self
from urllib.parse import quote, quote_plus, unquote_plus

from ahocorasick_rs import AhoCorasick, Implementation, MatchKind

from ledger.callback_urls import TOKEN
from ledger.policy.values import BadInput, parse_input
from ledger.rules.events import Payload
from ledger.store import Loaded

MASK = "[redacted]"
# A shorter value, such as a quantity of 1, is masked only where it stands alone, or it would blot out ids.
UNMISTAKABLE_LENGTH = 6
# JSON in a string in a URL in a string is three layers. Whatever is wrapped deeper than this is masked whole.
MAX_LAYERS = 6

Span = tuple[int, int]

# Each pattern either matches or fails within the characters that it has already passed, so a scan is linear.
_STRING = r'"(?:[^"\\]|\\.?)*+"?'
_SCALAR = rf"""{_STRING}|'[^']*+'?|[^\s,:"'\[\]{{}}]++"""
_PIECE = re.compile(rf"{_SCALAR}|[\[\]{{}}]", re.DOTALL)
_ASSIGNED = re.compile(r"(?<![\w%.\[\]+-])([\w%.\[\]+-]++)=")
_ASSIGNED_VALUE = re.compile(rf"""{_STRING}|'[^']*+'?|[^&#;\s"<>]*+""", re.DOTALL)
_ELEMENT_TEXT = re.compile(r"(?:^|>)([^<>]++)")
_WRAPPED = re.compile(r'(?:[^"\\]|\\.)++', re.DOTALL)
_WORD = re.compile(r'[^\s/?&="]++')
_PERCENT = re.compile(r"%[0-9a-fA-F]{2}")
_JOINED = re.compile(r"[\w-]")
_MARKUP = re.compile(r"""[=<%\\]|["']\s*+:""")  # Text with none of it holds no field, and no layer.
_NAME_PARTS = re.compile(r"[\[\].]")

# The faster kinds of automaton take time in the square of a long value to build.
_finder = partial(
    AhoCorasick, matchkind=MatchKind.LeftmostLongest, implementation=Implementation.NoncontiguousNFA
)


class Redactor:
    """With no names it masks only callback signatures, which nobody but their participant may see."""

    def __init__(self, names: Iterable[str] = (), *, sources: Iterable[Any] = ()) -> None:
        self._fields = Fields(names)
        self._sources = list(sources)

    @classmethod
    def of(cls, run: Loaded) -> Self:
        """A field that a later version redacts is masked on older runs too."""
        snapshot = run.snapshot
        sources = [snapshot.input, snapshot.output, *(step.output for step in snapshot.steps.values())]
        for _, operation in snapshot.operations():
            if request := operation.request:
                sources += [request.url, request.headers, request.body, operation.accepted]
        return cls([*run.policy.redact, *run.row.workflow.spec.redact], sources=sources)

    def value(self, value: Any) -> Any:
        return self._masker(value).value(value)

    def text(self, text: str) -> str:
        """Free text, a URL or a form."""
        return self._masker(text).text(text)

    def payload(self, payload: Payload) -> dict[str, Any]:
        """Its head, with its `body` if it has one: as a value if that loses nothing, or else as text."""
        shown = dict(payload.head)
        if payload.body:
            shown["body"] = self._readable(payload.body)
        parts = list(shown.values())  # Their names are ours, and no field of the customer's.
        return dict(zip(shown, self.value(parts), strict=True))

    def _readable(self, body: bytes) -> Any:
        if self._fields.names and b"\0" in body:  # In UTF-16, say, a value could be read but not found.
            return f"{MASK} {len(body):,} bytes that are not text"
        with suppress(BadInput):
            if isinstance(value := parse_input(body), dict | list):
                return value
        return body.decode("utf-8-sig", "backslashreplace")

    @cached_property
    def _known(self) -> "Values":
        return Values(frozenset(self._fields.values_in(self._sources)))

    def _masker(self, shown: Any) -> "Masker":
        if not self._fields.names:
            return Masker(self._fields, [])
        new = frozenset(self._fields.values_in(shown)) - self._known.values
        return Masker(self._fields, [self._known, Values(new)])


class Fields:
    """Finds what is filed under the redacted names: in a value, or written out as JSON, a form or XML."""

    def __init__(self, names: Iterable[str]) -> None:
        # A name holds at any depth, so `customer.email` means `email`.
        self.names = frozenset(name.rpartition(".")[2].strip().casefold() for name in names) - {""}
        spelled = {spelling for name in self.names for spelling in (name, json.dumps(name)[1:-1])}
        name = "|".join(map(re.escape, sorted(spelled)))
        self._member = re.compile(rf"""(["'])(?:{name})\1\s*+:\s*+""", re.IGNORECASE)
        self._element = re.compile(rf"<((?:\w++:)?(?:{name}))(?:\s[^<>]*+)?(?<!/)>", re.IGNORECASE)
        self.is_named = cache(self._is_named)  # A long list repeats a few keys.

    def _is_named(self, key: str) -> bool:
        return not self.names.isdisjoint(_NAME_PARTS.split(key.strip().casefold()))

    def values_in(self, source: Any, *, named: bool = False, layers: int = MAX_LAYERS) -> Iterator[str]:
        if isinstance(source, dict):
            for key, item in source.items():
                yield from self.values_in(item, named=named or self.is_named(key))
        elif isinstance(source, list):
            for item in source:
                yield from self.values_in(item, named=named)
        elif named and source is not None and not isinstance(source, bool):
            yield str(source)
        elif isinstance(source, str) and layers and _MARKUP.search(source):
            yield from (value for _, values in self.found_in(source) for value in values)
            for _, inner, _ in _layers(source):
                yield from self.values_in(inner, layers=layers - 1)

    def found_in(self, text: str) -> Iterator[tuple[Span, list[str]]]:
        """Where each named field's content is, and the values there."""
        for opening, content in (
            (self._member, _json_value),
            (_ASSIGNED, self._assigned_value),
            (self._element, _element_content),
        ):
            position = 0
            while self.names and (found := opening.search(text, position)):
                position, values = content(text, found)
                if position > found.end():
                    yield (found.end(), position), values

    def _assigned_value(self, text: str, name: re.Match[str]) -> tuple[int, list[str]]:
        value = self.is_named(unquote_plus(name[1])) and _ASSIGNED_VALUE.match(text, name.end())
        return (value.end(), [unquote_plus(value[0].strip("\"'"))]) if value else (name.end(), [])


def _json_value(text: str, name: re.Match[str]) -> tuple[int, list[str]]:
    """One that was cut off runs to the end of the text."""
    depth, values = 0, []
    for piece in _PIECE.finditer(text, name.end()):
        if piece[0] in ("[", "{", "]", "}"):
            depth += 1 if piece[0] in "[{" else -1
        elif piece[0] not in ("null", "true", "false") and not text.startswith(":", piece.end()):
            values.append(_unescaped(piece[0].strip("\"'")))
        if depth <= 0:
            return piece.end(), values
    return len(text), values


def _element_content(text: str, tag: re.Match[str]) -> tuple[int, list[str]]:
    end = text.find(f"</{tag[1]}", tag.end())
    end = len(text) if end < 0 else end
    return end, [html.unescape(value) for value in _ELEMENT_TEXT.findall(text[tag.end() : end])]


def _unescaped(text: str) -> str:
    try:
        return json.loads(f'"{text}"', strict=False)
    except ValueError:
        return text


def _layers(text: str) -> Iterator[tuple[Span, str, Callable[[str], str]]]:
    """The stretches that are escaped or percent-encoded: where, what they say, and how to write that back."""
    if "\\" in text:
        for stretch in _WRAPPED.finditer(text):
            if (inner := _unescaped(stretch[0])) != stretch[0]:
                yield stretch.span(), inner, lambda masked: json.dumps(masked)[1:-1]
            else:
                yield from _encoded_words(text, *stretch.span())
    else:
        yield from _encoded_words(text, 0, len(text))


def _encoded_words(text: str, start: int, end: int) -> Iterator[tuple[Span, str, Callable[[str], str]]]:
    for word in _WORD.finditer(text, start, end) if _PERCENT.search(text, start, end) else ():
        if _PERCENT.search(word[0]):
            yield word.span(), unquote_plus(word[0]), partial(quote, safe="[]", errors="replace")


class Values:
    """Finds any of a set of values in one pass, in any letter case and in their usual spellings."""

    def __init__(self, values: frozenset[str]) -> None:
        self.values = values
        long: set[str] = set()
        short: set[str] = set()
        for value in filter(None, map(str.strip, values)):
            (long if len(value) >= UNMISTAKABLE_LENGTH else short).update(_spellings(value))
        self._long, self._short = (_finder(each) if each else None for each in (long, short))

    def found_in(self, folded: str) -> Iterator[Span]:
        if self._long:
            yield from ((start, end) for _, start, end in self._long.find_matches_as_indexes(folded))
        for _, start, end in self._short.find_matches_as_indexes(folded) if self._short else ():
            before = folded[start - 1 : start]
            if not (_JOINED.match(before) or before == "." or _JOINED.match(folded, end)):
                yield start, end


def _spellings(value: str) -> set[str]:
    value = value.encode(errors="replace").decode()
    found = {value, json.dumps(value)[1:-1], quote(value, safe=""), quote_plus(value), html.escape(value)}
    digits = re.sub("[ -]", "", value)
    if digits.isdecimal() and 12 <= len(digits) <= 19:  # People write a card number in fours.
        found |= {gap.join(re.findall(".{1,4}", digits)) for gap in ("", " ", "-")}
    return set(map(_folded, found))


def _folded(text: str) -> str:
    """In lower case, with every character in its place: İ would become two, and Σ either of two."""
    return text.encode(errors="replace").decode().replace("İ", "i").lower().replace("ς", "\u03c3")


class Masker:
    def __init__(self, fields: Fields, values: list[Values]) -> None:
        self._fields, self._values = fields, values
        self.text = cache(self._text)  # A long list repeats its keys, and many of its values.

    def value(self, value: Any) -> Any:
        if isinstance(value, dict):
            masked: dict[str, Any] = {}
            for place, (key, item) in enumerate(value.items(), 1):
                shown = self.text(key)
                if shown != key and shown in masked:  # Or one would hide that the other was there.
                    shown = f"{shown} {place}"
                masked[shown] = MASK if self._fields.is_named(key) else self.value(item)
            return masked
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if isinstance(value, str):
            return self.text(value)
        is_number = isinstance(value, int | float) and not isinstance(value, bool)
        return MASK if is_number and self.text(str(value)) != str(value) else value

    def _text(self, text: str, layers: int = MAX_LAYERS) -> str:
        text = TOKEN.sub(rf"\1.{MASK}", text)
        if not self._fields.names:
            return text
        if not layers:
            return MASK
        folded = _folded(text)
        spans = [span for values in self._values for span in values.found_in(folded)]
        if _MARKUP.search(text):
            spans += [span for span, _ in self._fields.found_in(text)]
        elif not spans:
            return text
        text = _replaced(text, ((span, MASK) for span in sorted(spans)))
        return _replaced(
            text,
            (
                (span, wrap(masked))
                for span, inner, wrap in _layers(text)
                if (masked := self.text(inner, layers - 1)) != inner
            ),
        )


def _replaced(text: str, replacements: Iterable[tuple[Span, str]]) -> str:
    """The spans come in order. One that overlaps the last only lengthens it."""
    pieces, position = [], 0
    for (start, end), replacement in replacements:
        if start >= position:
            pieces += [text[position:start], replacement]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
