"""The geometry of a column chart. Across is in percent, so that it fits any width; up is in pixels.

All the blocks of one tone are one path, since a page has hundreds, and an element for each is slow to draw.
"""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

# One unknown among thousands of successes must still be seen.
THINNEST_PIXELS = 2
GAP_SHARE = 0.24
SPARK_PIXELS = 24

Parts = Sequence[tuple[str, float]]  # A tone and a value, from the bottom up.


@dataclass(frozen=True)
class Column:
    parts: Parts
    title: str = ""
    readout: str = ""
    href: str = ""
    tick: str = ""


class Placed(NamedTuple):
    column: Column
    left: float
    middle: float


@dataclass(frozen=True)
class Chart:
    height: int
    paths: dict[str, str]  # By tone.
    share: float = 0  # Of the width, for each column.
    columns: Sequence[Placed] = ()
    rules: Sequence[tuple[float, str]] = ()  # How far down, and the value there.


def draw(columns: Sequence[Column], *, height: int) -> Chart:
    """The scale ends on a round number."""
    tallest = max(sum(value for _, value in column.parts) for column in columns)
    steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    step = next(step for step in steps if 4 * step >= tallest)
    top = step * max(-(-tallest // step), 1)
    rules = [(round(height * (1 - value / top), 1), _short(value)) for value in range(0, int(top) + 1, step)]
    share = 100 / len(columns)
    placed = [
        Placed(column, left=round(index * share, 3), middle=round((index + 0.5) * share, 3))
        for index, column in enumerate(columns)
    ]
    paths = _paths([column.parts for column in columns], height, top)
    return Chart(height, paths, round(share, 3), placed, rules)


def spark(values: Sequence[float], *, tone: str, top: float) -> Chart:
    """A small one, with no scale and no links."""
    return Chart(SPARK_PIXELS, _paths([[(tone, value)] for value in values], SPARK_PIXELS, top))


def _short(value: int) -> str:
    """At most four characters, which is what fits beside a chart on a phone."""
    for unit, size in (("B", 10**9), ("M", 10**6), ("k", 10**3)):
        if value >= size:
            return f"{value / size:g}{unit}"
    return str(value)


def _paths(columns: Sequence[Parts], height: int, top: float) -> dict[str, str]:
    share = 100 / len(columns)
    width = f"{share * (1 - GAP_SHARE):.2f}"
    blocks = defaultdict(list)
    for index, parts in enumerate(columns):
        x, y = (index + GAP_SHARE / 2) * share, float(height)
        for tone, value in parts:
            if value > 0:
                tall = round(max(height * value / top, THINNEST_PIXELS), 1)
                blocks[tone].append(f"M{x:.2f} {y:.1f}h{width}v-{tall:g}h-{width}z")
                y -= tall
    return {tone: "".join(path) for tone, path in blocks.items()}
