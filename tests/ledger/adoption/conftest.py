"""The test makes another engine's calls, and hands over what that would know."""

import json
from urllib.request import Request, urlopen

import pytest

from tests.fixtures.trips import LOOKUP
from tests.ledger.kit import step

UNSENT = {"state": "not_started"}


@pytest.fixture
def order(order, shop):
    """Published, with a lookup of the charge and of its refund, which may each land a minute late."""
    order["participants"]["payments"]["settles_within"] = "1m"
    for kind in ("do", "undo"):
        step(order, "charge")[kind]["lookup"] = LOOKUP
    shop.publish(order)
    return order


@pytest.fixture
def elsewhere(world):
    """Makes a call as the other engine, and gives what that would say of it."""

    def call(name, path, *, ref="ORD-7", index=None, **body):
        key = f"theirs-{ref}-{name}{'' if index is None else index}"
        headers = {"Idempotency-Key": key, "Run-Reference": ref}
        with urlopen(Request(world.url + path, json.dumps(body).encode(), headers)) as answer:
            said = {"name": name, "index": index, "key": key, "output": json.load(answer)}
        return said | {"state": "done", "undo": UNSENT}

    return call


@pytest.fixture
def reserved(elsewhere):
    return elsewhere("reserve", "/stock/reservations")


@pytest.fixture
def charged(elsewhere, reserved):
    return elsewhere("charge", "/payments/charges")


@pytest.fixture
def hand_over(caller, world):
    def post(*steps, key="ORD-7", by=caller, **said):
        adopt = {"source": "Celery", "steps": steps, **said}
        return by.post(
            "/runs", {"workflow": "order", "key": key, "input": world.input("order", key), "adopt": adopt}
        )

    return post


def unheard(said):
    return said | {"state": "unknown", "output": None}


def said(name, state="done", **more):
    return {"name": name, "state": state, **more}
