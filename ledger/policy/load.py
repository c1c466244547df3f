"""A policy from its file, and to and from the document that is stored."""

from typing import Any

from ledger.policy.check import check
from ledger.policy.problems import PolicyError, Problem
from ledger.policy.schema import Policy

__all__ = ["PolicyError", "Problem", "load", "parse", "to_document"]


def load(source: bytes | str) -> Policy:
    """Read and check a policy file. Raises PolicyError with every error in it."""
    report = check(source)
    if report.policy is None:
        raise PolicyError(report.errors)
    return report.policy


def parse(document: dict[str, Any]) -> Policy:
    """A stored policy. It was checked when it was published, and its runs must go on if the checks change."""
    return Policy.model_validate(document)


def to_document(policy: Policy) -> dict[str, Any]:
    """The keys that were set, as JSON values. Store it as text or `json`: `jsonb` reorders a body's keys."""
    return policy.model_dump(mode="json", exclude_unset=True)
