"""Durations as people write them (`500ms`, `30 s`, `5 min`, `1h30m`) and as they read them."""

import re
from datetime import timedelta
from decimal import Decimal

from ledger.policy.limits import MAX_DURATION

MILLISECOND = timedelta(milliseconds=1)
# Each unit's length in milliseconds, and its spellings. The first is for people and the second for files.
UNITS = {
    86_400_000: ("d", "d", "day", "days"),
    3_600_000: ("h", "h", "hr", "hrs", "hour", "hours"),
    60_000: ("min", "m", "mins", "minute", "minutes"),
    1000: ("s", "s", "sec", "secs", "second", "seconds"),
    1: ("ms", "ms", "msec", "millisecond", "milliseconds"),
}
LENGTHS = {spelling: length for length, spellings in UNITS.items() for spelling in spellings}
NUMBER = r"[0-9]{1,15}(?:\.[0-9]{1,9})?"
PART = re.compile(rf"({NUMBER})\s*([a-z]+)\s*")


def parse(written: object) -> timedelta:
    text = str(written).strip().lower()
    if re.fullmatch(NUMBER, text):
        raise ValueError(f"{text} has no unit. Write {text}s for seconds, or use ms, m, h or d.")
    parts = PART.findall(text) if re.fullmatch(f"(?:{PART.pattern}){{1,5}}", text) else []
    if not parts or any(unit not in LENGTHS for _, unit in parts):
        raise ValueError("This is not a duration. Write a number and a unit: 500ms, 10s, 5m, 4h or 2d.")
    milliseconds = sum(Decimal(number) * LENGTHS[unit] for number, unit in parts)
    if milliseconds > MAX_DURATION // MILLISECOND:
        raise ValueError(f"This is too long. The most is {humanize(MAX_DURATION)}.")
    if milliseconds % 1:
        raise ValueError("This is finer than a millisecond. Round it to whole milliseconds.")
    return int(milliseconds) * MILLISECOND


def write(duration: timedelta) -> str:
    """The exact form for a policy file: `90s`, `5m`."""
    milliseconds = duration // MILLISECOND
    if not milliseconds:
        return "0s"
    length = next(length for length in UNITS if milliseconds % length == 0)
    return f"{milliseconds // length}{UNITS[length][1]}"


def humanize(duration: timedelta) -> str:
    """The largest unit and the next, rounded down: `10 s`, `1.5 s`, `1 h 30 min`."""
    milliseconds = max(duration // MILLISECOND, 0)
    if 0 < milliseconds < 1000:
        return f"{milliseconds} ms"
    if milliseconds < 10_000:
        return f"{milliseconds // 100 / 10:g} s"
    large, small = [length for length in UNITS if length <= milliseconds][:2]
    words = f"{milliseconds // large} {UNITS[large][0]}"
    rest = milliseconds % large // small
    return f"{words} {rest} {UNITS[small][0]}" if rest and small > 1 else words
