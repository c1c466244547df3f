"""Loaded into a real worker through SAGAOPS_ACTIONS, to give its engine faults on certain runs."""

import os
import threading

from ledger.rules import advance

choose = advance.next_move


def next_move(run, policy, *, now):
    if run.key == "POISON" and "reserve" in run.steps:
        raise ZeroDivisionError
    if run.key == os.environ.get("STALL_BEFORE_THE_INTENT"):
        threading.Event().wait()
    return choose(run, policy, now=now)


advance.next_move = next_move
