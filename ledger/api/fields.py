"""What people write beside an action."""

from typing import Annotated

from ninja import Schema
from pydantic import StringConstraints

from ledger.policy.limits import MAX_REASON_CHARS

Words = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_REASON_CHARS)]
Reason = Annotated[Words, StringConstraints(min_length=1)]


class Reasoned(Schema, extra="forbid"):
    reason: Reason
