"""The geometry of a column chart. Across is in percent, so that it fits any width; up is in pixels."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

# One unknown among thousands of successes must still be seen.
THINNEST_PIXELS = 2
GAP_SHARE = 0.24
SPARK_PIXELS = 24


@dataclass(frozen=True)
class Column:
    parts: Sequence[tuple[str, float]]  # A tone and a value, from the bottom up.
    title: str = ""
    readout: str = ""
    href: str = ""
    tick: str = ""


class Block(NamedTuple):
    tone: str
    y: float
    height: float


class Placed(NamedTuple):
    column: Column
    left: float  # Of its share of the chart.
    x: float  # Of its blocks.
    middle: float
    blocks: list[Block]


@dataclass(frozen=True)
class Chart:
    height: int
    share: float
    width: float
    columns: list[Placed]
    rules: list[tuple[float, int]]  # How far down, and the value there.


@dataclass(frozen=True)
class Spark:
    tone: str
    path: str
    height: int = SPARK_PIXELS


def draw(columns: Sequence[Column], *, height: int) -> Chart:
    """The scale ends on a round number."""
    tallest = max(sum(value for _, value in column.parts) for column in columns)
    steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    step = next(step for step in steps if 4 * step >= tallest)
    top = step * max(-(-tallest // step), 1)
    rules = [(round(height * (1 - value / top), 1), value) for value in range(0, int(top) + 1, step)]
    share = 100 / len(columns)
    placed = [
        Placed(
            column,
            left=round(index * share, 3),
            x=round((index + GAP_SHARE / 2) * share, 3),
            middle=round((index + 0.5) * share, 3),
            blocks=_stack(column, height, top),
        )
        for index, column in enumerate(columns)
    ]
    return Chart(height, round(share, 3), round(share * (1 - GAP_SHARE), 3), placed, rules)


def spark(values: Sequence[float], *, tone: str, top: float) -> Spark:
    """A small chart as one path, 100 wide. A page has dozens, and an element for each column is slow."""
    share = 100 / len(values)
    width = f"{share * (1 - GAP_SHARE):.2f}"
    columns = (
        f"M{(index + GAP_SHARE / 2) * share:.2f} {SPARK_PIXELS}h{width}"
        f"v-{max(SPARK_PIXELS * value / top, THINNEST_PIXELS):.1f}h-{width}z"
        for index, value in enumerate(values)
        if value > 0
    )
    return Spark(tone, "".join(columns))


def _stack(column: Column, height: int, top: float) -> list[Block]:
    blocks, y = [], float(height)
    for tone, value in column.parts:
        if value > 0:
            tall = max(height * value / top, THINNEST_PIXELS)
            y -= tall
            blocks.append(Block(tone, round(y, 1), round(tall, 1)))
    return blocks
