"""Keeps a few child processes running."""

import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

logger = logging.getLogger(__name__)

SUPERVISED = "SAGAOPS_SUPERVISED"
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# A child that keeps dying is restarted ever more slowly, up to this; one that lived longer, at once.
LONGEST_PAUSE_SECONDS = 10
# A wrapper that forwards signals can deliver one Ctrl-C twice; a person takes longer to insist.
INSISTING_SECONDS = 1


def on_stop_signal(action: Callable[[], object]) -> None:
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # Respects nohup.
            signal.signal(number, lambda *_: action())


def stop_with_supervisor() -> None:
    """In a child: stop as on SIGTERM when the supervisor is gone, even if it was killed outright."""

    def watch() -> None:
        os.read(sys.stdin.fileno(), 1)  # Nothing is ever written: this returns when the pipe closes.
        os.kill(os.getpid(), signal.SIGTERM)

    if os.environ.pop(SUPERVISED, None):
        threading.Thread(target=watch, name="supervisor-watch", daemon=True).start()


def sagaops(*arguments: str) -> list[str]:
    """The command line that runs this same program again."""
    return [sys.executable, sys.argv[0], *arguments]


@dataclass
class Child:
    name: str
    command: Sequence[str]  # It must call `stop_with_supervisor`, as every sagaops command does.
    outlives_workers: bool = False  # For what workers call, which must answer until they have finished.


class _Slot:
    """One child's current process, and when to start the next."""

    def __init__(self, child: Child, environment: Mapping[str, str]) -> None:
        self.child = child
        self.environment = {**os.environ, **environment, SUPERVISED: "1"}
        self.pause = 0.0
        self.start()

    def start(self) -> None:
        self.process = subprocess.Popen(
            self.child.command,
            env=self.environment,
            stdin=subprocess.PIPE,
            start_new_session=self.child.outlives_workers,  # Out of Ctrl-C's reach.
        )
        self.started_at = time.monotonic()
        self.restart_at: float | None = None
        logger.info("Started %s", self.child.name, extra={"child": self.child.name, "pid": self.process.pid})

    def revive(self) -> None:
        if self.process.poll() is None:
            return
        now = time.monotonic()
        if self.restart_at is None:
            self.process.communicate()  # Closes its pipe.
            short_lived = now - self.started_at < LONGEST_PAUSE_SECONDS
            self.pause = min(self.pause * 2 + 0.25, LONGEST_PAUSE_SECONDS) if short_lived else 0
            self.restart_at = now + self.pause
            logger.error("%s ended with status %s; restarting it", self.child.name, self.process.returncode)
        elif now >= self.restart_at:
            self.start()


class Supervisor:
    def __init__(
        self, children: Sequence[Child], *, environment: Mapping[str, str], grace: timedelta
    ) -> None:
        self.children = children
        self.grace = grace
        self.environment = environment
        self._slots: list[_Slot] = []

    def __enter__(self) -> Self:
        self._slots = [_Slot(child, self.environment) for child in self.children]
        return self

    def revive(self) -> None:
        """Restart any child that has ended. Call it several times a second."""
        for slot in self._slots:
            slot.revive()

    def __exit__(self, *exception: object) -> None:
        asked_at = time.monotonic()
        deadline = asked_at + self.grace.total_seconds()

        def insist(*_: object) -> None:
            if time.monotonic() > asked_at + INSISTING_SECONDS:
                for slot in self._slots:
                    slot.process.kill()

        signal.signal(signal.SIGINT, insist)
        for last in (False, True):
            processes = [slot.process for slot in self._slots if slot.child.outlives_workers == last]
            for process in processes:
                process.terminate()
                process.send_signal(signal.SIGCONT)  # A stopped process would never see it.
            for process in processes:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(timeout=max(deadline - time.monotonic(), 1))
                process.kill()
                process.communicate()
