"""The terms of one operation: its call, read together with its participant's contract."""

import zlib
from dataclasses import dataclass
from datetime import datetime, timedelta

from ledger.policy.schema import DEFAULT_RETRIES, Answers, Call, Kind, Participant, Policy, Step, Way
from ledger.rules.causes import Cause, CauseKind
from ledger.rules.snapshot import Operation

DEFAULT_CONFIRM_WITHIN = timedelta(hours=1)
# Doubling stops here, so that a participant that is back is noticed within the hour.
LONGEST_BACKOFF = timedelta(hours=1)
LONGEST_BETWEEN_LOOKUPS = timedelta(minutes=5)
# A backoff is lengthened by up to this share, so that runs that failed together do not return together.
JITTER = 0.25


def doubled(base: timedelta, times: int, longest: timedelta) -> timedelta:
    seconds = base.total_seconds() * 2.0 ** min(times, 32)
    return max(base, timedelta(seconds=min(seconds, longest.total_seconds())))


def reverse_kind(step: Step) -> Kind:
    return Kind.CORRECT if step.irreversible else Kind.UNDO


@dataclass(frozen=True, slots=True)
class Terms:
    step: Step
    kind: Kind
    call: Call
    contract: Participant

    @classmethod
    def of(cls, policy: Policy, step: str, kind: Kind) -> "Terms":
        spec = policy.by_name[step]
        # A person may undo by hand what the policy has no call for.
        call = spec.call(kind) or Call.model_construct(manual="")
        return cls(spec, kind, call, policy.participant_of(spec))

    @property
    def participant(self) -> str:
        return self.step.participant or ""

    @property
    def system(self) -> str:
        return self.step.participant or "the application"

    @property
    def title(self) -> str:
        """Such as "charge", or "the undo of charge"."""
        if self.kind is Kind.DO:
            return self.step.name
        return f"the {'undo' if self.kind is Kind.UNDO else 'correction'} of {self.step.name}"

    @property
    def noun(self) -> str:
        """Such as "the charge step", or "the undo of charge": a title that can begin a sentence."""
        return f"the {self.step.name} step" if self.kind is Kind.DO else self.title

    @property
    def answers(self) -> tuple[Answers, ...]:
        """The most particular first. What a participant declares of HTTP says nothing of a Python action."""
        return (self.call.answers,) if self.call.python else (self.call.answers, self.contract.answers)

    @property
    def timeout(self) -> timedelta:
        return self.call.timeout or self.contract.timeout

    @property
    def retries(self) -> int:
        return DEFAULT_RETRIES[self.kind] if self.call.retries is None else self.call.retries

    @property
    def confirm_within(self) -> timedelta:
        return self.call.confirm_within or DEFAULT_CONFIRM_WITHIN

    @property
    def ways(self) -> list[Way]:
        return self.call.on_unknown or (["lookup"] if self.call.lookup else [])

    def cause(self, kind: CauseKind, summary: str) -> Cause:
        return Cause(kind, summary, self.step.name, self.kind, self.participant)

    def backoff(self, operation: Operation) -> timedelta:
        # The key stands in for a random number, which keeps the rules a function of their arguments.
        chance = zlib.crc32(f"{operation.key}:{len(operation.attempts)}".encode()) / 2**32
        return doubled(self.call.backoff, operation.retries_used, LONGEST_BACKOFF) * (1 + JITTER * chance)

    def quiet_at(self, operation: Operation) -> datetime | None:
        """When no attempt can still take effect (rule 7). None if there has been no attempt."""
        if not operation.attempts:
            return None
        window = self.contract.settles_within
        if operation.was_pending or self.call.confirm_within:
            window = max(window, self.confirm_within)
        return max(attempt.ends_at for attempt in operation.attempts) + window

    def is_quiet(self, operation: Operation, when: datetime) -> bool:
        quiet_at = self.quiet_at(operation)
        return quiet_at is None or when >= quiet_at

    def resend_until(self, operation: Operation) -> datetime | None:
        """The last moment at which a resend is sure to land while the key is honoured (rule 5)."""
        attempts = operation.attempts_under_key
        if not (self.contract.idempotent_for and attempts) or any(each.presumed for each in attempts):
            return None
        return (
            attempts[0].started_at
            + self.contract.idempotent_for
            - self.timeout
            - self.contract.settles_within
        )

    def can_resend(self, operation: Operation, when: datetime) -> bool:
        until = self.resend_until(operation)
        return until is not None and when <= until

    def key_covers(self, operation: Operation, left: datetime) -> bool:
        """Whether a request that left at this time is sure to have landed while its key was honoured."""
        return self.can_resend(operation, left - self.timeout)

    def next_lookup_at(self, operation: Operation) -> datetime | None:
        """When to look next; None if there is no lookup, or its tries are spent (rule 7)."""
        lookup, quiet_at = self.call.lookup, self.quiet_at(operation)
        if not lookup or not quiet_at or operation.quiet_lookups >= lookup.tries:
            return None
        since = operation.looked_up_at or operation.attempts[-1].ends_at
        if operation.quiet_lookups:
            return since + doubled(lookup.every, operation.quiet_lookups - 1, LONGEST_BETWEEN_LOOKUPS)
        return min(quiet_at, since + doubled(lookup.every, operation.early_lookups, LONGEST_BETWEEN_LOOKUPS))
