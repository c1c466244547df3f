"""Other tests take these participants' word, so their books and faults are checked here."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest


@pytest.fixture
def ask(world, call):
    def ask(path, *, key="k", ref="A", method="POST", within=10, url=None, **body):
        headers = {"Idempotency-Key": key, "Run-Reference": ref}
        return call(
            (url or world.url) + path, method=method, headers=headers, body=json.dumps(body), within=within
        )

    return ask


def test_a_key_is_applied_once_and_an_undo_reverses_it(world, ask):
    first, again = ask("/payments/charges", amount=5), ask("/payments/charges", amount=5)
    assert (
        json.loads(first.body) == json.loads(again.body) == {"id": "CH-1", "state": "captured", "amount": 5}
    )
    assert ask("/payments/charges", amount=6).status == 409
    assert world.standing() == ["charge"]
    ask("/payments/refunds", key="undo", charge="CH-1")
    assert (world.applied(), world.standing(), world.books.anomalies()) == (["charge", "refund"], [], [])


def test_a_doubled_effect_and_an_undo_of_nothing_are_anomalies(world, ask):
    world.ignores_keys.add("payments")
    ask("/payments/charges")
    ask("/payments/charges")
    assert ask("/stock/reservations/RES-9", method="DELETE").status == 404
    assert world.books.anomalies() == [
        "payments applied charge 2 times for A",
        "stock was asked to release RES-9, never made",
    ]


@pytest.mark.parametrize(
    ("fault", "status", "problem", "stands"),
    [
        ("refuse", 422, "", False),
        ("need_action", 200, "", False),
        ("drop", None, "the connection closed with no answer", False),
        ("hang", None, "no answer in 0.3 s", False),
        ("commit_then_hang", None, "no answer in 0.3 s", True),
        ("commit_then_drop", None, "the connection closed with no answer", True),
        ("trickle", None, "no answer in 0.3 s", True),
        ("cut_off", None, "the reply was cut off", True),
        ("answer_50_mb", None, "the reply was larger than 1 MB", True),
    ],
)
def test_each_fault_answers_and_commits_as_named(world, ask, fault, status, problem, stands):
    getattr(world.on("charge"), fault)()
    reply = ask("/payments/charges", key="a:b%20c", within=0.3 if "0.3" in problem else 10)
    world.wait_until(lambda: world.requests() and bool(world.standing()) == stands)
    assert (reply.status, reply.problem) == (status, problem)
    assert (b"captured" in ask("/payments/operations/a%3Ab%2520c", method="GET").body) == stands


def test_a_fault_strikes_its_own_run_as_often_as_asked(world, ask):
    world.on("ship", ref="B", times=2).answer(429, retry_after=3)
    replies = [ask("/carrier/shipments", ref=ref, key=ref) for ref in "ABBB"]
    assert [reply.status for reply in replies] == [200, 429, 429, 200]
    assert replies[1].headers["retry-after"] == "3"
    assert world.requests("B") == ["ship"] * 3


def test_lookups_stay_down_until_they_recover(world, ask):
    world.lookups_are_down()
    assert [ask("/payments/operations/k", method="GET").status for _ in range(2)] == [503, 503]
    world.recover()
    assert ask("/payments/operations/k", method="GET").status == 404


def test_a_held_request_commits_only_once_released(world, ask):
    held = world.on("capture").hold()
    with ThreadPoolExecutor() as pool:
        reply = pool.submit(ask, "/payments/captures")
        world.wait_for("capture")
        assert ask("/payments/operations/k", method="GET").status == 404
        held.release()
    assert (reply.result().status, world.standing()) == (200, ["capture"])


@pytest.mark.parametrize(
    ("how", "outcomes", "standing"),
    [
        ("early", ["done"], []),
        ("later", ["done"], []),
        ("twice", ["done", "done"], []),
        ("refused", ["refused"], ["capture"]),
        ("never", [], ["capture"]),
    ],
)
def test_a_refund_is_accepted_and_confirmed_by_callback(world, ask, how, outcomes, standing):
    posted = []
    world.post = lambda url, body: posted.append((url, json.loads(body)["outcome"]))
    ask("/payments/captures")
    world.on("refund").confirm(how, seconds=0.01)
    assert ask("/payments/refunds", key="undo", charge="CAP-1", notify="here").status == 202
    world.wait_until(lambda: len(world.books.callbacks()) == len(outcomes))
    assert (posted, world.standing()) == ([("here", outcome) for outcome in outcomes], standing)


def test_two_runs_can_be_given_one_allocation(world, ask):
    world.on("reserve", ref="B").give_the_same_resource()
    ids = [json.loads(ask("/capacity/allocations", ref=ref, key=ref).body)["id"] for ref in "ABC"]
    assert ids == ["ALLOC-1", "ALLOC-1", "ALLOC-3"]


def test_a_process_is_driven_over_http_and_its_books_outlive_a_kill(ask, peer, tmp_path):
    @contextmanager
    def started():
        command = [sys.executable, "-m", "sagaops.demo.participants", "--books", tmp_path / "books"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process.stdout.readline().strip()
            finally:
                process.kill()

    coordinator = peer()
    with started() as url:
        assert ask("/_world/faults", url=url, operation="chrage", kind="hang").status == 422
        ask("/_world/faults", url=url, operation="charge", kind="status", status=503)
        assert ask("/payments/charges", url=url, notify=coordinator.url).status == 503
        assert ask("/_world/callbacks", url=url, operation="charge").body == b'{"status": 200}'
        ask("/payments/refunds", url=url, key="undo", charge="CH-1")
    with (tmp_path / "books").open("a") as books:
        books.write('["Received", {"cut sh')
    with started() as url:
        assert b"CH-1" in ask("/payments/charges", url=url, notify=coordinator.url).body
        ask("/stock/reservations", url=url, ref="B")
        books = json.loads(ask("/_world/books?ref=A", url=url, method="GET").body)
    assert [request["operation"] for request in books["requests"]] == ["charge", "refund", "charge"]
    assert [(effect["id"], effect["reversed"]) for effect in books["effects"]] == [
        ("CH-1", True),
        ("REF-2", False),
    ]
