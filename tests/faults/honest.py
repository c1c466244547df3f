"""An operator who works the queue through the API, says only what the books show, and waives nothing."""

import random
import time
from collections import Counter

from tests.faults.client import every
from tests.faults.sagas import STEPS, effects_of

LIVE = ("queued", "running", "compensating")


class HonestOperator:
    def __init__(self, api, books, *, seed=0, undoes=0.3, visiting=map):
        """`undoes` is how often they compensate what could be resumed. `visiting` may be a pool's `map`."""
        self.api, self.books = api, books
        self.seed, self.undoes, self.visiting = seed, undoes, visiting
        self.actions = Counter()
        self.by_hand = set()  # The run's key and the step, for each manual correction that they made.

    def work(self, *, patience=30):
        """Until every run has ended, or nothing has changed for `patience` seconds."""
        seen, changed_at = set(), time.monotonic()  # A run that goes round in a circle is not changing.
        while time.monotonic() - changed_at < patience:
            # Runs first: one that goes into review between the two listings is then in the second.
            runs = [run for state in LIVE for run in every(self.api, f"/runs?state={state}&")]
            cases = every(self.api, "/cases?open=true&")
            if not runs and not cases:
                return
            for taken in self.visiting(self.visit, [case["id"] for case in cases]):
                self.actions.update(taken)
            now = {(run["id"], str(run["steps"])) for run in runs} | {case["run"] for case in cases}
            if now - seen:
                seen, changed_at = seen | now, time.monotonic()
            time.sleep(0.2)

    def visit(self, case_id):
        """Take a case as far as it goes now, and give the actions taken. A refusal ends the visit."""
        case, taken = self.api.get(f"/cases/{case_id}").json(), []
        while case and case["state"] != "resolved" and (choice := self._choose(case, taken)):
            action, arguments = choice
            body = {"version": case["version"], "reason": "Read in the books.", **arguments}
            response = self.api.post(f"/cases/{case_id}/{action}", body)
            assert response.status_code in (200, 202, 409), response.content
            if case := response.status_code != 409 and response.json():
                taken.append(action)
        return taken

    def _choose(self, case, taken):
        if "claim" in case["actions"]:
            return "claim", {}
        for owed in case["obligations"]:
            if owed["kind"] in ("unknown", "pending", "manual", "duplicate"):
                return self._attestation(case, owed)
        cause = case["cause"]
        is_replayed = (case["workflow"], cause["step"], cause["kind"]) == ("deposit", "charge", "undo_failed")
        if is_replayed and "reissue" in case["actions"] and "reissue" not in taken:
            return "reissue", {"step": "charge", "operation": "undo"}  # The bank would give its first answer.
        ways = ["resume", "compensate"]
        if random.Random(f"{self.seed}:{case['key']}").random() < self.undoes:
            ways.reverse()
        return next(((way, {}) for way in ways if way in case["actions"]), None)

    def _attestation(self, case, owed):
        step, index = STEPS[case["workflow"]][owed["step"]], owed.get("index")
        effects = effects_of(self.books.effects(case["key"]), step, index, owed["operation"])
        said = {
            "step": owed["step"],
            "index": index,
            "operation": owed["operation"],
            "evidence": "The books.",
        }
        if owed["kind"] == "manual":
            self.by_hand.add((case["key"], owed["step"]))
            return "attest", said | {"happened": True}
        if owed["kind"] == "duplicate":  # A real one is left standing, for the judge to find.
            return None if effects[1:] else ("attest", said | {"operation": "duplicate", "happened": False})
        return "attest", said | {
            "happened": bool(effects),
            "output": {"id": effects[0].id} if effects else None,
        }
