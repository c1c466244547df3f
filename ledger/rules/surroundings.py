"""What the rules need to know that lies outside one run."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from ledger.policy.messages import Request
from ledger.policy.render import render
from ledger.policy.schema import Participant
from ledger.rules.moves import Wait
from ledger.rules.terms import Terms

HALT = "halt"


@dataclass(frozen=True, slots=True, kw_only=True)
class Surroundings:
    """The defaults are those of a world with no other run in it, where nothing is stopped."""

    env: Mapping[str, str] = field(default_factory=dict)
    render: Callable[..., Request] = render
    # The signed address for this issue of an operation.
    callback_url: Callable[[Terms, int], str] = lambda terms, issue: "about:callback"
    # Why a request cannot be sent at all, such as a secret that is not set.
    obstacle: Callable[[Request, Participant], str | None] = lambda request, contract: None
    key_is_taken: Callable[[str, str], bool] = lambda participant, key: False
    # The id of another run that holds a resource at a participant.
    other_holder: Callable[[str, str], str | None] = lambda participant, resource: None
    is_halted: Callable[[], bool] = lambda: False
    # A wait if the participant is paused or at its rate; otherwise this takes a turn there.
    take_turn: Callable[[Terms, datetime], Wait | None] = lambda terms, now: None
    # The end of a lease that outlasts a call with this timeout.
    lease_for: Callable[[timedelta, datetime], datetime] = lambda timeout, now: now + timeout
