"""Start runs through a storm of faults, let an honest operator clear up, and judge by the books."""

import argparse
import json
import random
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import psycopg

from sagaops.demo import WORKFLOWS
from sagaops.demo.participants import Server
from sagaops.local.ports import count
from tests.faults import sagas
from tests.faults.client import Client, every
from tests.faults.honest import HonestOperator
from tests.faults.judge import failures, judge
from tests.faults.storm import Storm, script_faults
from tests.fixtures.participants import SampleWorld
from tests.fixtures.stack import RabbitMQ, Redis, Stack

BROKERS = {"redis": Redis, "rabbitmq": RabbitMQ, "postgresql": None}
TIMEOUT_SECONDS = 1
LEASE_MARGIN_SECONDS = 1
CANCELLED = 0.03
SHOWN = 10


@dataclass(frozen=True)
class Plan:
    runs: int = 5000
    seed: int = 1
    broker: str = "redis"
    rate: int = 25  # Runs started each second.
    longest: float = 3.5  # Seconds of the longest freeze or delay. It outlasts a lease.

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
        world = SampleWorld()
        sagas.forget_keys(world)
        participants = started.enter_context(Server(world))
        stack = started.enter_context(
            Stack(
                folder, SAGAOPS_ENV_DEMO_URL=participants.url, SAGAOPS_LEASE_MARGIN=str(LEASE_MARGIN_SECONDS)
            )
        )
        cluster = started.enter_context(stack.cluster.running())
        started.callback(stack.kill_all)  # Before their database stops.
        if broker := BROKERS[plan.broker]:
            broker = started.enter_context(broker(folder / "broker"))
            stack.env["CELERY_BROKER_URL"] = broker.url

        added = stack.run("adduser", "soak", "--role=service", "--role=operator", "--role=admin", "--token")
        assert added.returncode == 0, added.stderr
        api = Client(stack.url, added.stdout.split()[-1])
        stack.env["DATABASE_URL"] = cluster.url()  # So that no process restarts it ahead of the storm.
        storm = Storm(stack, cluster, broker, random.Random(f"storm {plan.seed}"), longest=plan.longest)
        sagas.publish_all(api, settles_within=plan.settles_within, timeout=TIMEOUT_SECONDS)

        with ThreadPoolExecutor(1) as pool:
            calling = pool.submit(_start_runs, plan, api, world)
            storm.rage(until=calling.done)
        ids, faults = calling.result()

        world.recover()
        operator = HonestOperator(api, world.books, seed=plan.seed)
        operator.work(patience=30 + plan.settles_within)

        findings = judge(api, stack, world.books, started=ids, by_hand=operator.by_hand)
        findings["errors in the product itself"] = [
            *storm.deaths,
            *api.server_errors,
            *_engine_errors(folder),
        ]
        seen = Counter(f"runs {run['state']}" for run in every(api, "/runs?"))
        seen.update(f"cases: {case['cause']['kind']}" for case in every(api, "/cases?"))
        seen.update({f"operator: {action}": times for action, times in operator.actions.items()})
        seen.update(_scars(cluster))
        seen["requests that participants received"] = len(world.books.received())
        return Report(
            storm.blows + Counter(name for name, fault in faults if not fault.times), seen, findings
        )


def _start_runs(plan, api, world):
    """Alone and in batches, at an even pace. Gives the id of each key, and the faults that were scripted."""
    luck = random.Random(f"runs {plan.seed}")
    ids, faults = {}, []
    while len(ids) < plan.runs:
        size = min(luck.choice((1, 1, 4, 12)), plan.runs - len(ids))
        orders = [sagas.order_for(luck.choice(WORKFLOWS), f"RUN-{len(ids) + n + 1}") for n in range(size)]
        for order in orders:
            faults += script_faults(world, luck, order["workflow"], order["key"], longest=plan.longest)
        next_at = time.monotonic() + size / plan.rate
        if size == 1:
            runs = [api.post("/runs", orders[0]).json()]
        else:
            runs = [item["run"] for item in api.post("/runs/batch", {"runs": orders}).json()["items"]]
        for run in runs:
            ids[run["key"]] = run["id"]
            if luck.random() < CANCELLED:
                api.post(f"/runs/{run['id']}/cancel", {"reason": "The customer changed their mind."})
        time.sleep(max(next_at - time.monotonic(), 0))
    return ids, faults


def _scars(cluster):
    """Evidence that the blows landed."""
    with psycopg.connect(cluster.url()) as database:
        lost, late, absent = database.execute(
            "SELECT count(*) FILTER (WHERE kind = 'lost'), count(*) FILTER (WHERE data ? 'late'),"
            ' count(*) FILTER (WHERE data @> \'{"verdict": "absent", "quiet": true}\') FROM ledger_entry'
        ).fetchone()
    return {
        "calls whose worker was lost": lost,
        "answers reported after their lease": late,
        "calls that a lookup found absent": absent,
    }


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
    plan = Plan(**vars(parser.parse_args()))
    folder, began = Path(tempfile.mkdtemp(prefix="sagaops-soak-")), time.monotonic()
    print(f"Soaking {plan.runs:,} runs on {plan.broker}, with seed {plan.seed}, in {folder}", flush=True)

    report = soak(plan, folder)
    _print(report)
    if failures(report.findings):
        sys.exit(f"\nFailed. The logs and the database are kept in {folder}.")
    print(f"\nPassed in {time.monotonic() - began:.0f} s.")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main()
