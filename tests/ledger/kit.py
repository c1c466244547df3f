"""Short ways to vary a sample policy and to read a run."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

from django.db import connection

NO_WAIT = timedelta()


def step(policy, name):
    return next(each for each in policy["steps"] if each["name"] == name)


def brisk(policy):
    """With almost no waiting between calls. Timeouts stay long, so that a busy machine makes no unknown."""
    for contract in policy["participants"].values():
        contract |= {"timeout": "20s", "settles_within": "50ms"}
    for each in policy["steps"]:
        for call in (each.get(kind) for kind in ("do", "undo", "correct")):
            if isinstance(call, dict) and "manual" not in call:
                call["backoff"] = "10ms"
                if "lookup" in call:
                    call["lookup"]["every"] = "50ms"
                    del call["confirm_within"]
    return policy


def at_once(*jobs):
    """Each on a thread and a connection of its own."""
    together = Barrier(len(jobs))

    def do(job):
        together.wait()
        try:
            return job()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(do, jobs))


def rows(run):
    """Every step row, in order. A second row for one step would show."""
    return ", ".join(f"{name} {state}" for name, state in run.steps.values_list("name", "state"))


def kinds(run):
    return list(run.journal.order_by("seq").values_list("kind", flat=True))


def entries(run, kind):
    return list(run.journal.filter(kind=kind).order_by("seq"))


def identities(world, operation, ref=None):
    return {(request.key, request.body) for request in world.received(operation, ref)}
