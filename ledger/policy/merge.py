"""Join two people's changes to one source, line by line."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher

from ledger.policy.source import is_json

# Lines shown above a clash, so that it can be placed.
CONTEXT_LINES = 4


@dataclass(frozen=True)
class Clash:
    """Lines that both changed, each in their own way."""

    above: str
    mine: str
    theirs: str


def merge(base: str, mine: str, theirs: str) -> list[str | Clash]:
    """The joined text, in pieces."""
    was, ours, others = _lines(base), _lines(mine), _lines(theirs)
    in_ours, in_others = dict(_kept(was, ours)), dict(_kept(was, others))
    anchors = [(line, in_ours[line], in_others[line]) for line in in_ours if line in in_others]
    pieces: list[str | Clash] = []
    a = b = c = 0
    for x, y, z in [*anchors, (len(was), len(ours), len(others))]:
        old, left, right = "".join(was[a:x]), "".join(ours[b:y]), "".join(others[c:z])
        if left in (old, right):
            pieces.append(right)
        elif right == old:
            pieces.append(left)
        else:
            pieces.append(Clash("".join(ours[max(b - CONTEXT_LINES, 0) : b]), left, right))
        pieces += was[x : x + 1]
        a, b, c = x + 1, y + 1, z + 1
    return pieces


def _lines(text: str) -> list[str]:
    if is_json(text):  # It may have been written on one line.
        text = json.dumps(json.loads(text), ensure_ascii=False, indent=2)
    return [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []


def _kept(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """Where each line that was left alone stood, and where it stands."""
    for was, now, size in SequenceMatcher(None, old, new).get_matching_blocks():
        yield from zip(range(was, was + size), range(now, now + size), strict=True)
