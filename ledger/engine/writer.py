"""One thread that commits whatever a worker's lanes have waiting, in one statement."""

import queue
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from ledger import store
from ledger.database import release_connection
from ledger.store import Change

# Past this a batch saves little, and a failed one costs more to take apart.
MAX_BATCH = 64
# A change with more payload than this goes alone, which bounds the size of a statement.
MAX_SHARED_BYTES = 64 * 1024
# A statement costs as much as several changes, so a batch waits for more for as long as they keep coming
# this close together. A run that is alone waits for nothing.
GATHER_SECONDS = 0.002


@dataclass(slots=True)
class _Waiting:
    change: Change
    outcome: queue.SimpleQueue[bool | Exception] = field(default_factory=queue.SimpleQueue)


class Writer:
    def __init__(self, busy_lanes: Callable[[], int]) -> None:
        self._busy_lanes = busy_lanes
        self._waiting: queue.SimpleQueue[_Waiting] = queue.SimpleQueue()
        threading.Thread(target=self._work, name="writer", daemon=True).start()

    def commit(self, change: Change) -> bool:
        """Whether the change passed its fence. It returns only once the change is durable."""
        size = sum(len(entry.sealed) for entry in change.entries if entry.sealed)
        # A noteworthy change's receivers may wait on locks, which must not hold up healthy runs.
        if change.noteworthy or size > MAX_SHARED_BYTES:
            return bool(store.commit([change]))
        release_connection()
        waiting = _Waiting(change)
        self._waiting.put(waiting)
        if isinstance(outcome := waiting.outcome.get(), Exception):
            raise outcome
        return outcome

    def _work(self) -> None:
        while True:
            self._write(self._gather())
            release_connection()

    def _gather(self) -> list[_Waiting]:
        batch = [self._waiting.get()]
        # Half of the lanes, so that the other half has work to do while these are written.
        wanted, seen = min(self._busy_lanes(), MAX_BATCH) // 2, -1
        while seen < (waiting := self._waiting.qsize()) < wanted - 1:
            seen = waiting
            time.sleep(GATHER_SECONDS)
        return batch + [self._waiting.get() for _ in range(min(waiting, MAX_BATCH - 1))]

    def _write(self, batch: list[_Waiting]) -> None:
        try:
            written = store.commit([each.change for each in batch])
        except Exception as error:  # Each lane tries again alone, so one bad change fails no other.
            for each in batch:
                each.outcome.put(error)
        else:
            for each in batch:
                each.outcome.put(each.change.run.row.id in written)
