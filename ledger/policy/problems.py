"""What is wrong with a policy, and where."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Literal

Path = tuple[str | int, ...]
Severity = Literal["error", "warning"]

# Enough of a user's text to recognise it by.
EXCERPT_CHARS = 120


@dataclass(frozen=True, slots=True)
class Problem:
    path: str  # Such as `steps[1].do.post`. Empty for the file as a whole.
    line: int
    message: str
    hint: str
    severity: Severity = "error"

    def __str__(self) -> str:
        place = f"line {self.line}, {self.path}" if self.path else f"line {self.line}"
        return f"{place}: {self.message} {self.hint}".rstrip()


class PolicyError(Exception):
    def __init__(self, problems: list[Problem]) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems


def excerpt(text: object) -> str:
    """A user's text, short and printable enough to quote in a message."""
    whole = str(text)
    short = whole if len(whole) <= EXCERPT_CHARS else whole[:EXCERPT_CHARS] + "..."
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in short)


def dotted(path: Path) -> str:
    keys = (f"[{key}]" if isinstance(key, int) else f".{excerpt(key)}" for key in path)
    return "".join(keys).removeprefix(".")


def suggest(word: object, choices: Iterable[str]) -> str:
    """A hint for a word that is none of the choices."""
    names = list(choices)
    if close := get_close_matches(excerpt(word).lower(), names, n=1):
        return f"Did you mean `{close[0]}`?"
    return (
        f"Choose from: {', '.join(map(excerpt, names[:30]))}." if names else "There is none to choose from."
    )
