"""A Celery chain that hands itself over to sagaops when it fails. See docs/how-to/adoption.md."""

import os

import requests
from celery import Celery, chain

from sagaops_kit import Client, Unavailable

app = Celery("orders")
sagaops = Client(os.environ["ADOPT_URL"], os.environ["ADOPT_TOKEN"])

STEPS = ["reserve", "charge", "ship"]


class Refused(Exception):
    """The other system said no, so the call did nothing."""


def place(order):
    chain(reserve.s({}, order), charge.s(order), ship.s(order)).on_error(failed.s()).delay()


def key_of(order, step):
    return f"{order['order_id']}-{step}"


def post(order, step, path, **body):
    headers = {"Idempotency-Key": key_of(order, step), "Run-Reference": order["order_id"]}
    answer = requests.post(os.environ["SYSTEMS_URL"] + path, json=body, headers=headers, timeout=10)
    if answer.status_code in (400, 402, 422):
        raise Refused(f"{path} answered {answer.status_code}")
    answer.raise_for_status()
    return {step: answer.json()}


@app.task
def reserve(done, order):
    return done | post(order, "reserve", "/stock/reservations", sku=order["sku"], quantity=order["quantity"])


@app.task
def charge(done, order):
    return done | post(order, "charge", "/payments/charges", amount=order["amount"], card=order["card"])


@app.task
def ship(done, order):
    return done | post(order, "ship", "/carrier/shipments", reservation=done["reserve"]["id"])


@app.task
def failed(request, error, traceback):
    done, order = request.args
    stopped_at = STEPS[len(done)]
    # After a retry, an earlier attempt may have gone through.
    did_nothing = isinstance(error, Refused) and not request.retries
    states = dict.fromkeys(done, "done") | {stopped_at: "failed_known" if did_nothing else "unknown"}
    steps = [
        {
            "name": name,
            "state": states.get(name, "not_started"),
            "key": key_of(order, name),
            "output": done.get(name),
            "undo": {"state": "not_started"},
        }
        for name in STEPS
    ]
    hand_over.delay(order, steps, repr(error)[:1000])


@app.task(autoretry_for=[Unavailable], retry_backoff=True, max_retries=None, acks_late=True)
def hand_over(order, steps, reason):
    sagaops.adopt("order", order["order_id"], order, source="Celery", steps=steps, reason=reason)
