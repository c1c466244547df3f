"""The database's clock, read without a round trip. Machines disagree on the time; leases must not."""

import math
import secrets
import time
from datetime import UTC, datetime
from uuid import UUID

from django.db import connection

# Clocks drift by a few milliseconds at most in this time.
TRUSTED_SECONDS = 30
# A reading that took longer than this says too little, and a clock that jumped by more needs a new one.
TOLERANCE_SECONDS = 0.25


class Clock:
    def __init__(self) -> None:
        self._offset = -math.inf  # The database's time, less this machine's monotonic time.
        self._read_at = -math.inf
        self._wall_offset = 0.0

    def now(self) -> datetime:
        # Monotonic time stands still while a machine is suspended, and the wall clock gives that away.
        ticks = time.monotonic()
        jumped = abs(time.time() - ticks - self._wall_offset) > TOLERANCE_SECONDS
        if jumped or ticks - self._read_at > TRUSTED_SECONDS:
            ticks = self._read()
        return datetime.fromtimestamp(ticks + self._offset, UTC)

    def _read(self) -> float:
        with connection.cursor() as cursor:
            while True:
                asked = time.monotonic()
                cursor.execute("SELECT clock_timestamp()")
                answer = cursor.fetchone()[0].timestamp()
                heard = time.monotonic()
                # Each reading only bounds the offset, so a slow one cannot spoil a quick one before it.
                self._offset = min(max(self._offset, answer - heard), answer - asked)
                if heard - asked < TOLERANCE_SECONDS:
                    self._read_at, self._wall_offset = heard, time.time() - time.monotonic()
                    return heard


now = Clock().now


def first_id_at(moment: datetime) -> UUID:
    """The lowest id that `id_at` can give for this moment. A range of times is thus a range of ids."""
    milliseconds, fraction = divmod(max(round(moment.timestamp() * 1_000_000), 0), 1000)
    return UUID(int=milliseconds << 80 | 7 << 76 | fraction * 4 << 64 | 2 << 62)


def id_at(moment: datetime) -> UUID:
    """A version 7 UUID, which sorts by its moment to the microsecond."""
    return UUID(int=first_id_at(moment).int | secrets.randbits(62))
