"""Reads a JSON body, refusing by name any value that could not be stored and given back unchanged."""

import json
import re
from decimal import Decimal, InvalidOperation
from typing import Any

from django.http import HttpRequest
from ninja.parser import Parser

from ledger.api.problems import Problem

# Room for a run's input at its own limit inside a batch, and far below Python's recursion limit.
MAX_BODY_DEPTH = 80

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class _Fault(str):
    """Stands where the decoder met a bad value, until the walk can say which field that was."""


class StrictParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        try:
            body = json.loads(
                request.body, parse_float=_decimal, parse_constant=_constant, object_pairs_hook=_object
            )
        except RecursionError:
            raise Problem.invalid(("body", f"Nested more than {MAX_BODY_DEPTH} deep")) from None
        except ValueError as error:
            raise Problem(400, f"The body is not valid JSON: {error}.") from None
        _check(body, [])
        return body


def _decimal(text: str) -> float | _Fault:
    try:
        if Decimal(repr(number := float(text))) == Decimal(text):
            return number
    except InvalidOperation:  # An exponent past even Decimal's range.
        pass
    return _Fault("This number would be rounded; send it as a string, or in whole minor units")


def _constant(text: str) -> _Fault:
    return _Fault(f"{text} is not a JSON number")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, value in pairs:
        members[name] = _Fault("This field is given twice") if name in members else value
    return members


def _check(value: Any, path: list[str | int]) -> None:
    if isinstance(value, _Fault):
        raise _refusal(path, value)
    if isinstance(value, str) and _UNSTORABLE.search(value):
        raise _refusal(path, "Text cannot hold a NUL character or half of a surrogate pair")
    if isinstance(value, dict | list):
        if len(path) >= MAX_BODY_DEPTH:
            raise _refusal(path[:1], f"Nested more than {MAX_BODY_DEPTH} deep")
        for name, member in value.items() if isinstance(value, dict) else enumerate(value):
            _check(name, path)
            path.append(name)
            _check(member, path)
            path.pop()


def _refusal(path: list[str | int], message: str) -> Problem:
    return Problem.invalid((".".join(map(str, path)) or "body", message))
