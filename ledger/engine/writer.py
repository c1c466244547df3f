"""One thread that commits whatever a worker's lanes have waiting, in one statement."""

import queue
import threading
from concurrent.futures import Future

from ledger import store
from ledger.database import release_connection
from ledger.store import Change

# Past this a batch saves little, and a failed one costs more to take apart.
MAX_BATCH = 64

Waiting = tuple[Change, Future[bool]]


class Writer:
    def __init__(self) -> None:
        self._waiting: queue.SimpleQueue[Waiting | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="writer", daemon=True)
        self._thread.start()

    def commit(self, change: Change) -> bool:
        """Whether the change passed its fence. It returns only once the change is durable."""
        if change.noteworthy:  # Its receivers may wait on locks, which must not hold up healthy runs.
            return bool(store.commit([change]))
        release_connection()
        written: Future[bool] = Future()
        self._waiting.put((change, written))
        return written.result()

    def close(self) -> None:
        """Call it once no lane is left."""
        self._waiting.put(None)
        self._thread.join()

    def _work(self) -> None:
        while first := self._waiting.get():
            batch = [first]
            while len(batch) < MAX_BATCH and not self._waiting.empty() and (more := self._waiting.get()):
                batch.append(more)
            self._write(batch)
            if self._waiting.empty():
                release_connection()

    def _write(self, batch: list[Waiting]) -> None:
        try:
            written = store.commit([change for change, _ in batch])
        except Exception as error:  # Each lane tries again alone, so one bad change fails no other.
            release_connection()
            for _, future in batch:
                future.set_exception(error)
        else:
            for change, future in batch:
                future.set_result(change.run.row.id in written)
