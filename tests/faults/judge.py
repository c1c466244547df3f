"""Holds what the API says of each run against the participants' own books."""

from collections import Counter, defaultdict

from sagaops.demo.participants.operations import BY_NAME, LOOKUP
from tests.faults.client import every
from tests.faults.honest import LIVE
from tests.faults.sagas import STEPS

# How often a step's operation and its reverse have been applied, in each state that it can end in.
APPLIED = {None: (0, 0), "failed_known": (0, 0), "done": (1, 0), "compensated": (1, 1), "corrected": (1, 1)}
# The states that steps may have in each end. Nobody here waives, so only a correction is accepted.
ENDS = {
    "completed": {"done"},
    "compensated": {None, "failed_known", "compensated"},
    "accepted": {"compensated", "corrected"},
}


def judge(api, stack, books, *, started, by_hand=()):
    """Each kind of failure, with a line for every instance. `started` has the id that each key was given."""
    runs = every(api, "/runs?")
    cases = {case["run"]: case for case in every(api, "/cases?open=true&")}
    ids = {run["key"]: run["id"] for run in runs}
    effects = defaultdict(list)
    for effect in books.effects():
        effects[effect.ref].append(effect)
    applied = Counter((effect.ref, effect.operation) for effect in books.effects())
    verified = stack.run("verify", seconds=90 + len(runs) / 10)

    return {
        "lost runs": [key for key, run_id in started.items() if ids.get(key) != run_id]
        + [f"{key}, which has effects" for key in effects.keys() - ids.keys() - started.keys()],
        "doubled effects": [f"{key}: {name}, {n} times" for (key, name), n in applied.items() if n > 1],
        "undos of nothing": [
            f"{request.ref}: {request.operation} of {request.target}"
            for request in books.received()
            if _is_undo(request) and not _made(request, effects[request.ref])
        ],
        "end states that disagree with the books": [
            f"{run['key']} is {run['state']}, but {difference}"
            for run in runs
            if run["state"] in ENDS and (difference := _difference(run, effects[run["key"]], by_hand))
        ],
        "runs stuck without a case": [
            f"{run['key']} is {run['state']}"
            for run in runs
            if run["state"] in LIVE or (run["state"] == "needs_review" and run["id"] not in cases)
        ],
        "cases that could not be closed": [
            f"{case['key']}: {case['cause']['summary']}" for case in cases.values()
        ],
        "journals that do not verify": (verified.stdout + verified.stderr).splitlines() or ["verify failed"]
        if verified.returncode
        else [],
    }


def failures(findings):
    return {kind: found for kind, found in findings.items() if found}


def _is_undo(request):
    return request.operation != LOOKUP and BY_NAME[request.participant, request.operation].undoes


def _made(undo, effects):
    """Whether the undo's own run had made what it names, by the time that it arrived."""
    return any(effect.id == undo.target and effect.at <= undo.at for effect in effects)


def _difference(run, effects, by_hand):
    states = {step["name"]: step["state"] for step in run["steps"]}
    applied = Counter(effect.operation for effect in effects)
    for step, reverse in STEPS[run["workflow"]].items():
        state = states.get(step)
        found = applied[step], applied[reverse] if reverse else int((run["key"], step) in by_hand)
        if state not in ENDS[run["state"]]:
            return f"{step} is {state or 'not started'}"
        if found != APPLIED[state]:
            return (
                f"{step} is {state or 'not started'} and the books show {found[0]} made, {found[1]} reversed"
            )
    if run["state"] == "completed" and not set(run["output"].values()) <= {effect.id for effect in effects}:
        return f"its output is {run['output']}"
    return ""
