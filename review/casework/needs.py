"""Which values of a step's output a policy goes on to read, so that whoever attests the step is asked."""

from collections import defaultdict
from collections.abc import Iterator

from ledger.policy.expressions import expressions_in, expressions_of, parse_expression
from ledger.policy.schema import Kind, Policy
from ledger.rules.terms import Terms

Path = tuple[str, ...]


def values_needed(policy: Policy, step: str) -> dict[Path, list[str]]:
    """The fields of a step's output that the policy reads, each with what reads it."""
    needed: dict[Path, list[str]] = defaultdict(list)
    for user, expressions in _readers(policy):
        reads = {path for expression in expressions for path in parse_expression(expression).reads}
        for path in sorted(reads):
            if path[:2] == ("steps", step) and path[2:] and user not in needed[path[2:]]:
                needed[path[2:]].append(user)
    return needed


def _readers(policy: Policy) -> Iterator[tuple[str, list[str]]]:
    for step in policy.steps:
        for kind in Kind:
            if call := step.call(kind):
                expressions = expressions_of(call) + (expressions_of(call.lookup) if call.lookup else [])
                if kind is not Kind.DO:
                    expressions += expressions_in(step.resource)
                elif step.when:
                    expressions.append(step.when)
                yield Terms.of(policy, step.name, kind).noun, expressions
    yield "the run's output", expressions_in(policy.output)
