"""JSON values, read so that nothing in them is silently changed."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from jsonschema import Draft202012Validator, ValidationError, validators
from jsonschema.protocols import Validator
from referencing import Registry
from referencing.exceptions import Unresolvable

from ledger.policy.limits import ENVELOPE_DEPTH, MAX_DEPTH, MAX_DIGITS, MAX_INPUT_BYTES, MAX_PROBLEMS
from ledger.policy.problems import Path, dotted, excerpt

if TYPE_CHECKING:
    from ledger.policy.schema import Policy

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
SURROGATE = re.compile("[\ud800-\udfff]")
TOO_LARGE = 10**MAX_DIGITS

to_json = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
_sorted_json = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


class BadInput(Exception):
    def __init__(self, problems: list[tuple[str, str]]) -> None:
        super().__init__(" ".join(f"{field}: {message}" if field else message for field, message in problems))
        self.problems = problems


@dataclass(frozen=True, slots=True)
class Flaw:
    """Stands where a value could not be read exactly, so that its place can be named."""

    message: str


TOO_DEEP = Flaw(f"Nested more than {MAX_DEPTH} levels deep.")
TOO_MANY_DIGITS = Flaw(f"Has more than {MAX_DIGITS:,} digits.")
NOT_FINITE = Flaw("NaN and Infinity are not numbers in JSON.")
INEXACT = Flaw("This decimal cannot be kept exactly. Put it in quotes, or use whole minor units.")
BAD_TEXT = Flaw("Holds a NUL character or half of a surrogate pair.")
REPEATED = Flaw("This key is given more than once.")


def read_integer(text: str) -> int | Flaw:
    return int(text) if len(text.lstrip("+-")) <= MAX_DIGITS else TOO_MANY_DIGITS


def read_decimal(text: str) -> float | Flaw:
    number = float(text)
    try:
        return number if Decimal(repr(number)) == Decimal(text) else INEXACT
    except InvalidOperation:  # An exponent past even Decimal's range.
        return INEXACT


def _read_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        found = {}
        for key, value in pairs:
            found[key] = REPEATED if key in found else value
    return found


_DECODER = json.JSONDecoder(
    parse_int=read_integer,
    parse_float=read_decimal,
    parse_constant=lambda _: NOT_FINITE,
    object_pairs_hook=_read_object,
)


def _flaws(value: Any, path: Path, levels: int) -> Iterator[tuple[str, str]]:
    flaw = None
    if isinstance(value, str):
        flaw = BAD_TEXT if UNSTORABLE.search(value) else None
    elif isinstance(value, int):
        flaw = TOO_MANY_DIGITS if abs(value) >= TOO_LARGE else None
    elif isinstance(value, float):
        flaw = None if math.isfinite(value) else NOT_FINITE
    elif isinstance(value, dict | list) and not levels:
        flaw = TOO_DEEP
    elif isinstance(value, dict):
        for key, item in value.items():
            if not isinstance(key, str) or UNSTORABLE.search(key):
                yield (
                    dotted((*path, str(key))),
                    "A key must be text, with no NUL or half of a surrogate pair.",
                )
            else:
                yield from _flaws(item, (*path, key), levels - 1)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _flaws(item, (*path, index), levels - 1)
    elif value is not None:
        flaw = value if isinstance(value, Flaw) else Flaw(f"A {type(value).__name__} is not a JSON value.")
    if flaw:
        yield dotted(path), flaw.message


def _refuse(problems: Iterable[tuple[str, str]]) -> None:
    if found := list(dict.fromkeys(islice(problems, MAX_PROBLEMS))):
        raise BadInput(found)


def parse_input(raw: bytes) -> Any:
    """Read an API body."""
    return flawless(decode_input(raw))


def decode_input(raw: bytes) -> Any:
    """An API body with each Flaw left in its place. No part is fit for use until `flawless` has passed it."""
    try:
        return _DECODER.decode(raw.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        raise BadInput([("", f"This is not UTF-8 text, at byte {error.start}.")]) from None
    except json.JSONDecodeError as error:
        raise BadInput([("", f"This is not JSON. {error}.")]) from None
    except RecursionError:
        raise BadInput([("", TOO_DEEP.message)]) from None


def flawless(value: Any) -> Any:
    """It may nest a little deeper than the input inside it, which `check_input` judges."""
    _refuse(_flaws(value, (), MAX_DEPTH + ENVELOPE_DEPTH))
    return value


def check_input(policy: "Policy", value: Any) -> None:
    """Refuse what a run of this policy cannot start with. Fields are named from `input` down."""
    if not isinstance(value, dict):
        raise BadInput([("input", "Must be a JSON object.")])
    _refuse(_flaws(value, ("input",), MAX_DEPTH))
    if len(to_json(value).encode()) > MAX_INPUT_BYTES:
        raise BadInput([("input", f"Larger than the limit of 1 MB ({MAX_INPUT_BYTES:,} bytes).")])
    if isinstance(policy.input, list):
        _refuse(_missing(policy.input, value, ("input",)))
        return
    try:
        _refuse(_violations(_validator(to_json(policy.input)), value))
    except (Unresolvable, RecursionError):
        raise BadInput([("input", "The policy's input schema has a $ref that leads nowhere.")]) from None


def _missing(keys: list[str], value: Any, path: Path) -> Iterator[tuple[str, str]]:
    return ((dotted((*path, key)), "This field is required.") for key in keys if key not in value)


def _violations(validator: Validator, value: Any) -> Iterator[tuple[str, str]]:
    for error in validator.iter_errors(value):
        path = ("input", *error.absolute_path)
        if error.validator == "required" and isinstance(error.validator_value, list):
            yield from _missing(error.validator_value, error.instance, path)
        else:
            # The value may be large, or a card number, and an error is often logged.
            yield dotted(path), excerpt(error.message.replace(repr(error.instance), "The value", 1)) + "."


def _multiple_of(validator: Validator, unit: float, value: Any, _: Any) -> Iterator[ValidationError]:
    # jsonschema divides doubles, and so finds that 19.99 is no multiple of 0.01.
    if validator.is_type(value, "number") and Fraction(repr(value)) % Fraction(repr(unit)):
        yield ValidationError(f"The value is not a multiple of {unit}")


@lru_cache(maxsize=256)
def _validator(schema_json: str) -> Validator:
    schema = json.loads(schema_json)
    draft = validators.validator_for(schema, default=Draft202012Validator)
    exact = validators.extend(draft, {"multipleOf": _multiple_of})
    # With a registry of its own, jsonschema fetches no $ref.
    validator: Validator = exact(schema, registry=Registry(), format_checker=draft.FORMAT_CHECKER)
    return validator


def canonical(value: Any) -> bytes:
    """The same bytes for the same input, whatever its key order, and whether it says 1 or 1.0 (rule 12)."""
    return _sorted_json(_whole(value)).encode()


def _whole(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _whole(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_whole(item) for item in value]
    if isinstance(value, float) and value.is_integer():
        return int(Decimal(repr(value)))  # As written: int(1e23) is not 10**23.
    return value


def parse_answer(body: bytes) -> Any:
    """Read a participant's answer. A value that cannot be kept exactly, or is given twice, becomes None."""
    try:
        return _exact(_DECODER.decode(body.decode("utf-8-sig")), MAX_DEPTH)
    except RecursionError:
        raise ValueError(TOO_DEEP.message) from None


def _exact(value: Any, levels: int) -> Any:
    if isinstance(value, str):
        return None if SURROGATE.search(value) else value
    if isinstance(value, dict | list) and not levels:
        raise ValueError(TOO_DEEP.message)
    if isinstance(value, dict):
        return {key: _exact(item, levels - 1) for key, item in value.items() if not SURROGATE.search(key)}
    if isinstance(value, list):
        return [_exact(item, levels - 1) for item in value]
    return None if isinstance(value, Flaw) else value
