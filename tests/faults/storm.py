"""What the soak does to the participants and to its own processes."""

import os
import subprocess
import threading
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from signal import SIGCONT, SIGKILL, SIGSTOP

import psycopg

from sagaops.demo.participants import Fault
from tests.faults.sagas import STEPS
from tests.fixtures.stack import wait_until

WORKERS = 3
# The share of first requests that misbehave.
TROUBLE = 0.07
# Even a good answer takes up to this long, so that every blow finds calls in flight.
SLOW_SECONDS = 0.5
MISBEHAVIOUR = {
    "refusals": {"kind": "status", "status": 422},
    "busy answers": {"kind": "status", "status": 429},
    "server errors": {"kind": "status", "status": 500},
    "dropped requests": {"kind": "drop"},
    "hangs": {"kind": "hang"},
    "commits with the reply dropped": {"kind": "commit_then_drop"},
    "commits with the reply cut off": {"kind": "cut_off"},
    "commits that hang": {"kind": "commit_then_hang"},
    "late commits": {"kind": "commit_late"},
}
# Only for `capacity`, whose capture and refund take a callback address.
CALLBACKS = {
    "early callbacks": {"kind": "callback_early"},
    "late callbacks": {"kind": "callback_later"},
    "doubled callbacks": {"kind": "callback_twice"},
    "callbacks that refuse": {"kind": "callback_refused"},
}


def script_faults(world, luck, workflow, key, *, longest):
    """Decide how the participants will treat one run. Gives each fault with its name."""
    steps = STEPS[workflow]
    for operation in (*steps, *filter(None, steps.values()), "lookup"):
        calls_back = workflow == "capacity" and operation in ("capture", "refund")
        choices = MISBEHAVIOUR | (CALLBACKS if calls_back else {})
        # Trouble comes in runs, or a retry would almost never meet any.
        chance = TROUBLE if operation in steps else 3 * TROUBLE
        for _ in range(3):
            if luck.random() >= chance:
                break
            name = luck.choice(["refusals", *choices])
            fault = Fault(operation=operation, ref=key, seconds=luck.uniform(0, longest), **choices[name])
            yield name, world.faults.add(fault)
            chance = 0.3
        slow = Fault(operation=operation, ref=key, kind="commit_late", seconds=luck.uniform(0, SLOW_SECONDS))
        if not (calls_back and operation == "refund"):  # Left alone, that one confirms by callback.
            world.faults.add(slow)


class Storm:
    """Strikes blow after blow, each of a seeded kind and length, and brings back what it took down."""

    def __init__(self, stack, cluster, broker, luck, *, longest):
        self.stack, self.cluster, self.broker, self.luck = stack, cluster, broker, luck
        self.longest = longest  # No freeze lasts longer, in seconds.
        self.blows = Counter()
        self.deaths = []  # Processes that ended of themselves.
        self._serial = count(1)
        self._thaw = None
        self.workers = [self._name("worker") for _ in range(WORKERS)]
        self.others = {kind: self._name(kind) for kind in ("web", "scheduler")}
        stack.start(*self.workers, *self.others.values())

    def rage(self, *, until):
        """Whole rounds, so that even the shortest storm has every kind of blow."""
        blows = [
            ("workers killed", self._kill_worker),
            ("workers killed", self._kill_worker),
            ("workers frozen", self._freeze_worker),
            ("PostgreSQL crashes", self._crash_database),
            ("brokers emptied", self._empty_broker),
            ("web servers and schedulers killed", self._kill_another),
        ]
        while not (self.blows and until()):
            for name, strike in self.luck.sample(blows, len(blows)):
                time.sleep(self.luck.uniform(0, self.longest / 4))
                strike()
                self.blows[name] += 1
                self._revive()
        self._wait_for_thaw()

    def _name(self, kind):
        return f"{kind}-{next(self._serial)}"  # A new one for each process, so that every log is kept.

    def _replace(self, name):
        self.stack.kill(name)
        self.stack.start(successor := self._name(name.partition("-")[0]))
        return successor

    def _revive(self):
        for names, place in [
            *((self.workers, n) for n in range(WORKERS)),
            *((self.others, n) for n in self.others),
        ]:
            if (status := self.stack.processes[names[place]].poll()) is not None:
                self.deaths.append(f"{names[place]} ended with status {status}")
                names[place] = self._replace(names[place])

    def _kill_worker(self):
        place = self.luck.randrange(WORKERS)
        self.workers[place] = self._replace(self.workers[place])

    def _kill_another(self):
        kind = self.luck.choice(list(self.others))
        self.others[kind] = self._replace(self.others[kind])

    def _freeze_worker(self):
        """The next blows fall while it is frozen. No second freeze does, or the two might add up."""
        self._wait_for_thaw()
        time.sleep(self.longest / 4)
        worker = self.stack.processes[self.luck.choice(self.workers)]
        worker.send_signal(SIGSTOP)
        seconds = self.luck.uniform(self.longest / 2, self.longest)
        self._thaw = threading.Timer(seconds, worker.send_signal, [SIGCONT])
        self._thaw.start()

    def _wait_for_thaw(self):
        if self._thaw:
            self._thaw.join()

    def _crash_database(self):
        """Every one of its processes dies at once, so it must recover from its write-ahead log."""
        server = self.cluster.pid
        os.kill(server, SIGSTOP)  # Or it might start another child meanwhile.
        children = subprocess.run(["pgrep", "-P", str(server)], capture_output=True, text=True).stdout
        for pid in (*map(int, children.split()), server):
            with suppress(ProcessLookupError):
                os.kill(pid, SIGKILL)
        wait_until(lambda: not self.cluster.is_alive())
        time.sleep(self.luck.uniform(0, self.longest / 2))
        self.cluster.start()

    def _empty_broker(self):
        if not self.broker:
            with psycopg.connect(self.cluster.url()) as database:
                database.execute("DELETE FROM pgmq.q_sagaops")
            return
        self.broker.kill()
        time.sleep(self.luck.uniform(0, self.longest / 2))
        self.broker.start()
