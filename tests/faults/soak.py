"""Start runs through a storm of faults, let an honest operator clear up, and judge by the books."""

import argparse
import json
import random
import secrets
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from sagaops.demo.participants import Server
from sagaops.local.ports import count
from tests.faults import sagas
from tests.faults.callers import Callers
from tests.faults.client import Client, every
from tests.faults.honest import HonestOperator
from tests.faults.judge import failures, judge
from tests.faults.pair import Pair
from tests.faults.providers import Providers
from tests.faults.storm import Storm
from tests.fixtures import servers
from tests.fixtures.stack import RabbitMQ, Redis, Stack
from tests.kit.app import BARRIER_TOKEN, KIT, App

BROKERS = {"redis": Redis, "rabbitmq": RabbitMQ, "postgresql": None}
TIMEOUT_SECONDS = 1
SHOWN = 10
# Evidence that the faults led somewhere.
TRACES = {
    "calls whose worker was lost": "ledger_entry WHERE kind = 'lost'",
    "answers reported after their lease": "ledger_entry WHERE data ? 'late'",
    "calls looked up as absent": """ledger_entry WHERE data @> '{"verdict": "absent", "quiet": true}'""",
    "fallbacks taken": "ledger_step WHERE name = 'hostel'",
    "waits that failed": "ledger_step WHERE name IN ('packed', 'sign_off') AND state = 'failed_known'",
}


@dataclass(frozen=True)
class Plan:
    runs: int = 5000
    seed: int = 1
    broker: str = "redis"
    rate: int = 50  # Runs started each second.
    pause: int = 20  # The most seconds between two blows.
    longest: float = 5.5  # Seconds of the longest freeze or delay.

    @property
    def lease_margin(self):
        """So that the longer freezes outlast a lease."""
        return self.longest - TIMEOUT_SECONDS - 1.5

    @property
    def settles_within(self):
        """A request can be held up by a freeze and then by its participant, on a machine that is busy too."""
        return round(2 * self.longest + 1)


@dataclass
class Report:
    injected: Counter
    seen: Counter
    findings: dict


def soak(plan, folder):
    with ExitStack() as started:
        world = Providers(started.enter_context(_example_shop(folder / "shop")).port)
        sagas.forget_keys(world)
        participants = started.enter_context(Server(world))
        pair = started.enter_context(Pair(folder))
        settings = {
            "DATABASE_URL": pair.url,
            "SAGAOPS_SECRET_KEY": secrets.token_urlsafe(50),
            "SAGAOPS_ENV_DEMO_URL": participants.url,
            "SAGAOPS_SECRET_SHOP_BARRIER": BARRIER_TOKEN,
            "SAGAOPS_LEASE_MARGIN": str(plan.lease_margin),
        }
        stack = started.enter_context(Stack(folder, **settings))
        if broker := BROKERS[plan.broker]:
            broker = started.enter_context(broker(folder / "broker"))
            stack.env["CELERY_BROKER_URL"] = broker.url

        assert stack.run("migrate").returncode == 0
        api = _account(stack, "soak", "--role=service", "--role=operator", "--role=admin")
        approver = _account(stack, "approver", "--role=operator", "--team=payments")
        luck = random.Random(f"storm {plan.seed}")
        storm = Storm(stack, pair, broker, luck, longest=plan.longest, pause=plan.pause)
        sagas.publish_all(api, sagas.STEPS, settles_within=plan.settles_within, timeout=TIMEOUT_SECONDS)

        callers = Callers(plan, api, approver, world)
        with ThreadPoolExecutor(1) as pool:
            calling = pool.submit(callers.work)
            storm.rage(until=calling.done)
        calling.result()

        _say("The storm is over. An operator now works the queue.")
        world.recover()
        hands = started.enter_context(ThreadPoolExecutor(3))
        operator = HonestOperator(api, world.books, seed=plan.seed, visiting=hands.map)
        operator.work(patience=30 + plan.settles_within)

        _say("Judging by the books.")
        by_hand = operator.by_hand | callers.given
        findings = judge(api, stack, world.books, started=callers.ids, by_hand=by_hand)
        findings["errors in the product itself"] = [
            *storm.deaths,
            *api.server_errors,
            *approver.server_errors,
            *_engine_errors(folder),
        ]
        seen = Counter(f"runs {run['state']}" for run in every(api, "/runs?"))
        seen.update(f"cases: {case['cause']['kind']}" for case in every(api, "/cases?"))
        seen.update({f"operator: {action}": times for action, times in operator.actions.items()})
        seen.update({name: pair.sql(f"SELECT count(*) FROM {rows}") for name, rows in TRACES.items()})
        seen["requests that participants received"] = len(world.books.received())
        seen["answers that the bank replayed"] = world.bank.replays
        seen["charges that an abort withdrew"] = world.bank.withdrawals
        seen["requests that the barrier turned away"] = world.store.fenced
        injected = Counter(name for name, fault in callers.faults if not fault.times)
        return Report(storm.blows + injected, seen, findings)


@contextmanager
def _example_shop(folder):
    with servers.Server(folder).running() as database, App(folder, sys.executable, database.url()) as app:
        app.env["PYTHONPATH"] = str(KIT)
        app.serve()
        yield app


def _say(text):
    print(f"{time.strftime('%X')} {text}", flush=True)


def _account(stack, name, *options):
    added = stack.run("adduser", name, *options, "--token")
    assert added.returncode == 0, added.stderr
    return Client(stack.url, added.stdout.split()[-1])


def _engine_errors(folder):
    lines = [line for log in sorted(folder.glob("worker-*.log")) for line in log.read_text().splitlines()]
    entries = [json.loads(line) for line in lines if '"ledger.engine' in line and line.endswith("}")]
    return [f"{entry['message']}: {entry['error'].splitlines()[-1]}" for entry in entries if "error" in entry]


def _print(report):
    counts = {kind: len(found) for kind, found in report.findings.items()}
    for title, rows in (
        ("Faults injected", report.injected.items()),
        ("What came of them", sorted(report.seen.items())),
        ("Failures", counts.items()),
    ):
        print(f"\n{title}", *(f"{number:>8,}  {name}" for name, number in rows), sep="\n")
    for kind, found in failures(report.findings).items():
        print(f"\n{kind.capitalize()}:", *found[:SHOWN], sep="\n  ")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.faults.soak", description=__doc__)
    parser.add_argument("--runs", type=count, default=Plan.runs, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=Plan.seed, help="default: %(default)s")
    parser.add_argument("--broker", choices=BROKERS, default=Plan.broker, help="default: %(default)s")
    parser.add_argument("--rate", type=count, default=Plan.rate, help="runs a second; default: %(default)s")
    parser.add_argument("--pause", type=count, default=Plan.pause, help="most seconds between blows")
    plan = Plan(**vars(parser.parse_args()))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it ends what it has started.
    folder, began = Path(tempfile.mkdtemp(prefix="sagaops-soak-")), time.monotonic()
    _say(f"Soaking {plan.runs:,} runs on {plan.broker}, with seed {plan.seed}, in {folder}")

    report = soak(plan, folder)
    _print(report)
    if failures(report.findings):
        sys.exit(f"\nFailed. The logs and the database are kept in {folder}.")
    print(f"\nPassed in {time.monotonic() - began:.0f} s.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
