"""What an import comes to."""

from dataclasses import dataclass
from typing import Literal


class CannotImport(Exception):
    def __init__(self, *problems: str) -> None:
        super().__init__("\n".join(problems))
        self.problems = list(problems)


@dataclass(frozen=True, slots=True)
class Question:
    """Something that the files do not state. Its kind names the argument that answers it.

    undo: which step, of `choices`, does the task `subject` reverse?
    irreversible: is the step `subject` irreversible? If not, one of the tasks in `choices` must undo it.
    value: which expression of ours stands for their expression `subject`? `choices` are only suggestions.
    """

    kind: Literal["undo", "irreversible", "value"]
    subject: str
    choices: tuple[str, ...]
    text: str


@dataclass(frozen=True, slots=True)
class Draft:
    source: str
    questions: list[Question]
    notes: list[str]  # What was not carried over.
