"""What people write beside an action."""

from typing import Annotated

from ninja import Schema
from pydantic import StringConstraints

# Several pages of prose. It is stored twice, and shown whole.
MAX_REASON_CHARS = 10_000

Words = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_REASON_CHARS)]
Reason = Annotated[Words, StringConstraints(min_length=1)]


class Reasoned(Schema, extra="forbid"):
    reason: Reason
