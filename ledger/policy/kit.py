"""`protocol: kit`: where a barrier is, and what is said to it. docs/reference/barrier.md has the protocol."""

from datetime import timedelta
from enum import StrEnum

from ledger.policy.calls import Call, Kind, Lookup, Target
from ledger.policy.participants import Participant
from ledger.policy.schema import Policy, Step

# A call goes by way of this, and never to a view's own address. So a view with no barrier is never reached.
CALL_PATH = "/_sagaops/call"
LOOKUP = Lookup(post="/_sagaops/lookup", body={"key": "${operation.key}"})

# Of a request. They differ from one attempt to the next.
FENCE, SENT, SINCE = "Sagaops-Fence", "Sagaops-Sent", "Sagaops-Since"
FIRST_FENCE = "0"
# Of a reply, beside its fence.
SAYS, HORIZON = "Sagaops-Barrier", "Sagaops-Horizon"

# The least that a barrier keeps a key for. A later resend would be safe too, but might be turned away.
REMEMBERS_FOR = timedelta(days=7)


class Says(StrEnum):
    ANSWERED = "answered"  # By the view, just now.
    REPLAYED = "replayed"
    FENCED = "fenced"
    PRUNED = "pruned"  # The operation is older than what it remembers.
    UNGUARDED = "unguarded"  # No view with the decorator has that path.
    ABSENT = "absent"


def has_barrier(target: Target, participant: Participant) -> bool:
    return participant.protocol == "kit" and bool(target.method)


def lookup_of(call: Call, participant: Participant) -> Lookup | None:
    """For a `do`, an undo or a correction."""
    return call.lookup or (LOOKUP if has_barrier(call, participant) else None)


def calls_behind_barrier(policy: Policy) -> frozenset[str]:
    return frozenset(
        call_name(step, kind)
        for step in policy.steps
        for kind in Kind
        if (call := step.call(kind)) and has_barrier(call, policy.participant_of(step))
    )


def call_name(step: Step, kind: Kind) -> str:
    return f"{step.name}:{kind}"
