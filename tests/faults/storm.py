"""What the soak does to the participants and to its own processes."""

import threading
import time
from collections import Counter
from itertools import count
from signal import SIGCONT, SIGSTOP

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
CALLBACKS = {
    "early callbacks": {"kind": "callback_early"},
    "late callbacks": {"kind": "callback_later"},
    "doubled callbacks": {"kind": "callback_twice"},
    "callbacks that refuse": {"kind": "callback_refused"},
}
PENDING = {
    "pending charges that go through": {"kind": "callback_later"},
    "pending charges that fail": {"kind": "callback_refused"},
    "pending charges that are abandoned": {"kind": "callback_never"},
}
# What else these operations may do. The first three take a callback address.
PARTICULAR = {
    ("capacity", "capture"): CALLBACKS,
    ("capacity", "refund"): CALLBACKS,
    ("trip", "hotel"): CALLBACKS,
    ("deposit", "charge"): PENDING,
}
# Where trouble leads somewhere new, there is more of it.
LIKELY = {("trip", "hotel"): 0.3, ("deposit", "charge"): 0.5}


def script_faults(world, luck, workflow, key, *, longest):
    """Decide how the participants will treat one run. Gives each fault with its name."""
    steps = [step for step in STEPS[workflow].values() if step.do]
    aborts = ["cancel"] if workflow == "deposit" else []
    others = dict.fromkeys([*(step.reverse for step in steps if step.reverse), *aborts, "lookup"])
    for operation in (*(step.do for step in steps), *others):
        choices = MISBEHAVIOUR | PARTICULAR.get((workflow, operation), {})
        chance = LIKELY.get((workflow, operation), 3 * TROUBLE if operation in others else TROUBLE)
        for _ in range(3):
            if luck.random() >= chance:
                break
            name = luck.choice(["refusals", *choices])
            fault = Fault(operation=operation, ref=key, seconds=luck.uniform(0, longest), **choices[name])
            yield name, world.faults.add(fault)
            chance = 0.3  # Trouble comes in runs, or a retry would almost never meet any.
        slow = Fault(operation=operation, ref=key, kind="commit_late", seconds=luck.uniform(0, SLOW_SECONDS))
        if (workflow, operation) != ("capacity", "refund"):  # Left alone, that one confirms by callback.
            world.faults.add(slow)


class Storm:
    """Strikes blow after blow, each of a seeded kind and length, and brings back what it took down."""

    def __init__(self, stack, pair, broker, luck, *, longest, pause):
        self.stack, self.pair, self.broker, self.luck = stack, pair, broker, luck
        self.longest = longest  # No freeze lasts longer, in seconds.
        self.pause = pause  # The most between two blows.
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
            ("failovers", self._fail_over),
            ("brokers emptied", self._empty_broker),
            ("web servers and schedulers killed", self._kill_another),
        ]
        while not (self.blows and until()):
            for name, strike in self.luck.sample(blows, len(blows)):
                strike_at = time.monotonic() + self.luck.uniform(0, self.pause)
                time.sleep(1)
                while time.monotonic() < strike_at and not until():
                    time.sleep(0.1)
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
        self.pair.primary.crash()
        time.sleep(self.luck.uniform(0, self.longest / 2))
        self.pair.restart()
        self._wait_for_calls()

    def _fail_over(self):
        self.pair.primary.crash()
        self.pair.fail_over()
        self._wait_for_calls()

    def _wait_for_calls(self):
        """Until work goes on with nobody's help, if there is any. The next blow then has something to hit."""
        last = "SELECT max(id) FROM ledger_entry WHERE kind = 'sent'"
        due = "SELECT EXISTS (SELECT FROM ledger_run WHERE due_at < now())"
        before = self.pair.sql(last)
        wait_until(
            lambda: time.sleep(0.3) or self.pair.sql(last) != before or not self.pair.sql(due), seconds=90
        )

    def _empty_broker(self):
        if not self.broker:
            self.pair.sql("DELETE FROM pgmq.q_sagaops")
            return
        self.broker.kill()
        time.sleep(self.luck.uniform(0, self.longest / 2))
        self.broker.start()
