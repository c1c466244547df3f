"""The faults that the demo can stage, and what each should lead to."""

from typing import Any, NamedTuple

Fault = dict[str, Any]  # As `sagaops.demo.participants.Fault` reads it.

# Long enough that a run is still waiting when a newcomer comes back to it the next morning.
TOMORROW_SECONDS = 24 * 60 * 60


class Story(NamedTuple):
    workflow: str
    title: str
    outcome: str
    faults: tuple[Fault, ...] = ()


def _once(operation: str, kind: str, **details: Any) -> Fault:
    return {"operation": operation, "kind": kind, **details}


def _refused(operation: str) -> Fault:
    return _once(operation, "status", status=422)


def _down(operation: str) -> Fault:
    return _once(operation, "status", status=503, times=None)


def _back_tomorrow(operation: str) -> Fault:
    return _once(operation, "status", status=429, retry_after=TOMORROW_SECONDS)


STORIES = {
    "capture_timed_out": Story(
        "capacity",
        "The capture goes through but times out, and lookups are down",
        "A case opens. Look it up, then resume.",
        (_once("capture", "commit_then_hang"), _down("lookup")),
    ),
    "capture_never_arrived": Story(
        "capacity",
        "The capture never arrives, and lookups are down",
        "A case opens. A lookup finds no trace, so resuming and compensating are both safe.",
        (_once("capture", "hang"), _down("lookup")),
    ),
    "capture_looked_up": Story(
        "capacity",
        "The capture's answer is lost, and the lookup works",
        "The run completes with one capture and no person.",
        (_once("capture", "commit_then_drop"),),
    ),
    "confirmation_refused": Story(
        "capacity",
        "The confirmation is refused",
        "The refund is confirmed by a callback, and the places are released.",
        (_refused("confirm"),),
    ),
    "confirmation_timed_out": Story(
        "capacity",
        "The confirmation goes out but times out",
        "A case opens. Compensating now needs the correction, and ends accepted.",
        (_once("confirm", "commit_then_hang"),),
    ),
    "capacity": Story("capacity", "Nothing goes wrong", "The run completes."),
    "charge_timed_out": Story(
        "order",
        "The charge goes through but times out",
        "A case opens. With no lookup, check the books and record what you find, or resend it.",
        (_once("charge", "commit_then_hang"),),
    ),
    "carrier_down": Story(
        "order",
        "The carrier is down",
        "It is tried twice. Then the charge is refunded and the stock released.",
        (_down("ship"),),
    ),
    "refund_refused": Story(
        "order",
        "The shipment is refused, and so is the refund",
        "A case opens, and the release waits for the refund.",
        (_refused("ship"), _refused("refund")),
    ),
    "carrier_busy": Story(
        "order",
        "The carrier asks for a day's wait",
        "The run waits, and can be cancelled.",
        (_back_tomorrow("ship"),),
    ),
    "refund_busy": Story(
        "order",
        "The shipment is refused, and the refund is told to wait a day",
        "The run stays compensating.",
        (_refused("ship"), _back_tomorrow("refund")),
    ),
    "order": Story("order", "Nothing goes wrong", "The run completes."),
    "email_timed_out": Story(
        "booking",
        "The email never arrives",
        "A case opens. Check the books, record that it did not happen, then resume or compensate.",
        (_once("email", "hang"),),
    ),
    "invoice_refused": Story(
        "booking", "The invoice is refused", "The hold is released.", (_refused("invoice"),)
    ),
    "release_timed_out": Story(
        "booking",
        "The invoice is refused, and the release times out",
        "A case opens over the unknown undo.",
        (_refused("invoice"), _once("release", "commit_then_hang")),
    ),
    "booking": Story("booking", "Nothing goes wrong", "The run completes."),
}
