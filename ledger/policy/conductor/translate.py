"""Conductor's `${...}` expressions, as ours."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ledger.policy.expressions import PLAIN_PATH
from ledger.policy.values import to_json

# Conductor reads `$${` as a literal `${`.
THEIRS = re.compile(r"\$\$\{|\$\{([^{}]+)\}|\$\{")
PATH = re.compile(r"(?:\.[\w-]+|\[[0-9]+\])*")
LITERAL = "${'${'}"


def bare(expression: str) -> str:
    """An answer may be given with or without its `${...}`."""
    text = expression.strip()
    return (
        text[2:-1].strip() if text.startswith("${") and text.endswith("}") and text.count("${") == 1 else text
    )


def _after(prefix: str, expression: str) -> str | None:
    """The plain path that follows `prefix`, in JMESPath."""
    rest = expression.removeprefix(prefix)
    if rest == expression or not PATH.fullmatch(rest):
        return None
    return re.sub(
        r"(?<=\.)[\w-]+", lambda key: key[0] if PLAIN_PATH.fullmatch(key[0]) else json.dumps(key[0]), rest
    )


@dataclass
class Translator:
    steps: Mapping[str, str]  # Our step for each of their task references.
    defaults: Mapping[str, Any]  # The workflow's `inputTemplate`.
    answers: Mapping[str, str]
    met: set[str] = field(default_factory=set)
    unknown: dict[str, None] = field(default_factory=dict)  # In the order met.

    def template(self, value: Any, *, undoing: bool = False) -> Any:
        if isinstance(value, dict):
            return {key: self.template(item, undoing=undoing) for key, item in value.items()}
        if isinstance(value, list):
            return [self.template(item, undoing=undoing) for item in value]
        if not isinstance(value, str):
            return value
        return THEIRS.sub(lambda found: self._one(found[1].strip(), undoing) if found[1] else LITERAL, value)

    def _one(self, theirs: str, undoing: bool) -> str:
        self.met.add(theirs)
        ours = self.answers.get(theirs) or (self._in_failure(theirs) if undoing else self.in_workflow(theirs))
        if not ours:
            self.unknown[theirs] = None
            ours = theirs
        return ours if ours.count("${") and theirs in self.answers else f"${{{ours}}}"

    def in_workflow(self, theirs: str) -> str | None:
        if theirs == "workflow.workflowId":
            return "run.id"
        if (path := _after("workflow.input", theirs)) is not None:
            return self._input(path)
        ref = theirs.partition(".")[0]
        if ref in self.steps and (path := _after(f"{ref}.output.response.body", theirs)) is not None:
            return f"steps.{self.steps[ref]}{path}"
        return None

    def _in_failure(self, theirs: str) -> str | None:
        """A failure workflow's input is the failed one's, with some facts about the failure added."""
        if (path := _after("workflow.input.failedWorkflow.input", theirs)) is not None:
            return self._input(path)
        if (path := _after("workflow.input", theirs)) is None:
            return None
        if re.match(r"\.(failedWorkflow|failureStatus|failureTaskId)\b", path):
            return None
        return {".reason": "run.reason", ".workflowId": "run.id"}.get(path) or self._input(path)

    def _input(self, path: str) -> str:
        name = re.match(r'\."?([\w-]+)"?', path)
        if not name or self.defaults.get(name[1]) is None:
            return f"input{path}"
        default = to_json(self.defaults[name[1]]).replace("`", "\\`")
        return f"not_null(input{name[0]}, `{default}`){path[name.end() :]}"
