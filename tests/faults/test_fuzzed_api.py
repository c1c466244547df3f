"""Requests made from the OpenAPI file, valid and not, against runs and cases that exist.

Run it with `-m soak`. FUZZ_EXAMPLES=500 makes many more of each, and FUZZ_SEED makes others.
"""

import os
from copy import deepcopy

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.specs.openapi.checks import response_schema_conformance

from ledger.access.roles import Role
from ledger.models import Run
from review.models import Case
from sagaops.wsgi import application
from tests.fixtures.people import add_user, token_for
from tests.fixtures.waits import ASK, PACKED, SIGN_OFF, order_with

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", 8))
SEED = int(os.environ.get("FUZZ_SEED", 1))
# What a generator that keeps to a schema seldom tries, and a database or an encoder often refuses.
AWKWARD = [
    *("\0", "a\0b", " ", "%", "\\", "'", "../..", "\r\nX: y", "é" * 300),
    *("9" * 30, "-1", "1e999", "nan", "99999999999d"),
    *("0001-01-01T00:00+23:59", "9999-12-31T23:59:59-23:59"),
]


@pytest.fixture
def known(transactional_db, shop, world, operator):
    """Values that exist, by the names of the parameters and fields that take them."""
    world.on("ship", ref="UNDONE").refuse()
    for key in ("A", "B", "C"):
        world.on("charge", ref=f"UNKNOWN-{key}").commit_then_drop()
        shop.start("order", f"UNKNOWN-{key}")
    for key in ("DONE", "UNDONE"):
        shop.start("order", key)
    shop.start("booking", "DONE")
    shop.publish(order_with(world, SIGN_OFF | {"approval": {"ask": ASK}}, PACKED))
    waiting = shop.run("order", "WAITING")
    shop.start("order", "QUEUED")
    shop.publish("order", description="A second version.")
    runs, cases = [str(run.id) for run in Run.objects.all()], [str(case.id) for case in Case.objects.all()]
    start = {"workflow": "order", "key": "NEW", "input": world.input("order", "NEW")}
    return {
        # These get past their first check only with a path and a body whose values go together.
        "/api/v1/runs": ({}, start),
        "/api/v1/runs/batch": ({}, {"runs": [start]}),
        "/api/v1/events": ({}, {"workflow": "order", "key": "WAITING", "event": "packed", "id": "E-1"}),
        "/api/v1/runs/{run_id}/approvals/{step}": (
            {"run_id": str(waiting.id), "step": "sign_off"},
            {"approved": True, "reason": "Checked."},
        ),
        "run_id": runs,
        "run": runs,
        "case_id": cases,
        "cases": [cases],
        "name": ["order", "payments"],
        "workflow": ["order"],
        "participant": ["payments"],
        "key": ["DONE", "NEW"],
        "input": [world.input("order", "NEW")],
        "step": ["charge", "reserve"],
        "to": [operator.username],
        "reason": ["Checked."],
        "evidence": ["Seen."],
        "version": [1, 2],
    }


@pytest.mark.soak
@pytest.mark.timeout(3600)
def test_no_request_gets_a_server_error_or_an_answer_that_the_file_does_not_describe(known):
    everyone = add_user("everyone", *Role)
    # A service is shown everything, so only staff take the paths that mask a run's data.
    staff = add_user("staff", *(role for role in Role if role is not Role.SERVICE))
    tokens = [{"Authorization": f"Bearer {token_for(user)}"} for user in (everyone, staff)]
    schema = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", application, headers=tokens[0])
    failures, reached = {}, set()

    def vary(values, luck, *, real):
        for name in list(values) if isinstance(values, dict) else ():
            if name in known and luck.random() < real:
                values[name] = luck.choice(known[name])
            elif luck.random() < 0.1:
                values[name] = luck.choice(AWKWARD)

    def fuzz(operation, mode):
        @seed(SEED)
        @settings(
            max_examples=EXAMPLES,
            database=None,
            deadline=None,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(operation.as_strategy(generation_mode=mode), st.randoms(use_true_random=True))
        def ask(case, luck):
            vary(case.path_parameters, luck, real=0.85)
            vary(case.query, luck, real=0.5)
            vary(case.body, luck, real=0.8)
            case_id = (case.path_parameters or {}).get("case_id")
            if case_id in known["case_id"] and isinstance(case.body, dict) and luck.random() < 0.9:
                case.body["version"] = Case.objects.get(id=case_id).version
            if "wait" in (case.query or {}):
                case.query["wait"] = luck.choice([0.01, -1, 61, "nan", "x"])
            token = luck.choice(tokens)
            if operation.method == "post" and operation.path in known and luck.random() < 0.4:
                case.path_parameters, case.body = deepcopy(known[operation.path])
                case.query, token = {}, tokens[0]
                vary(case.body, luck, real=0)
            response = case.call(headers=token)
            if response.status_code < 300:
                reached.add(operation.label)
            try:
                assert response.status_code < 500
                case.validate_response(response, checks=[response_schema_conformance])
            except (AssertionError, BaseExceptionGroup) as error:
                failures[operation.label] = (case.path_parameters, case.query, case.body, repr(error)[:600])

        ask()

    operations = [result.ok() for result in schema.get_all_operations()]
    for operation in operations:
        for mode in GenerationMode:
            fuzz(operation, mode)

    assert failures == {}
    assert len(reached) > 0.7 * len(operations), {operation.label for operation in operations} - reached
