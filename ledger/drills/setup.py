"""What the runs of one real drill share, and how they wait."""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from ledger import identity
from ledger.policy.schema import Policy
from ledger.runtime import clock
from ledger.runtime.database import release_connection

Run = TypeVar("Run")

# A waiting drill says this often that it is alive.
SIGN_OF_LIFE = timedelta(seconds=5)


@dataclass
class Setup(Generic[Run]):
    policy: Policy
    sample: Any
    stopping: threading.Event
    report: Callable[[], None]  # Called before each call, and during waits.
    name: str = field(default_factory=lambda: f"drill-{secrets.token_hex(4)}")
    trials: list[Run] = field(default_factory=list)
    free_at: dict[str, datetime] = field(default_factory=dict)  # By participant, under its `rate`.

    def wait_until(self, moment: datetime) -> bool:
        """False if the drill was stopped."""
        while not self.stopping.is_set() and (left := moment - clock.now()) > timedelta():
            self.report()
            release_connection()
            self.stopping.wait(min(left, SIGN_OF_LIFE).total_seconds())
        return self.may_call()

    def may_call(self) -> bool:
        """A doubt about the ledger's database stops the drill, as it stops everything else."""
        if identity.doubt(fresh=False):
            self.stopping.set()
        return not self.stopping.is_set()
