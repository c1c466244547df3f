"""Every address in the table of routes, as someone who is in none of the teams of what it is about.

A page that lists or counts must read the same whether or not other teams have any work. So a new one that
leaks fails here, whatever it leaks.
"""

import re
from datetime import timedelta
from difflib import unified_diff

import pytest

from ledger.access.models import User
from ledger.models import Delivery, Workflow
from ledger.runtime import clock
from review.monitoring import tallies, waits
from review.templatetags import ui
from tests.audit.routes import ANYONE, READS, split, writes
from tests.audit.scene import attempt, undone
from tests.fixtures.people import add_user, signed_in, token_for

# Other ways to ask the same pages.
QUERIES = """
    /queue?view=groups /queue?tab=resolved /queue?workflow=order /runs?workflow=order /runs?state=waiting
    /runs?step_state=unknown /runs?participant=payments /runs?key=ORD-7 /search?q=ORD* /search?q=order/ORD-7
    /search?q=CH-7 /search?q=order:ORD-7:charge /api/v1/search?q=ORD /api/v1/cases?open=true
    /api/v1/cases?key=ORD-8 /approvals?tab=all /notifications?tab=waiting /notifications?tab=given_up
"""
RETRY = "/notifications/retry"  # It always runs its UPDATE, so its rows are looked at instead.
ABOUT_NO_WORK = ("/account", "/api/v1/docs", "/api/v1/openapi.json")
# What differs between any two readings: a form's tokens, a poll's digest, and how far the tallies are behind.
TOKEN = r"""(?:csrfmiddlewaretoken|form_id|X-CSRFToken)(?:" value="|"?: "|&quot;: &quot;)[\w-]+"""
PASSING = re.compile(rf"{TOKEN}|seen=\w+|_lag_seconds .*")


def names_something(path):
    return "{" in path.replace("{format}", "")


def readable():
    groups = (paths for letters, paths in READS.items() if letters != ANYONE and set(letters) & set("os"))
    return [path for paths in groups for path in paths.split() if path not in ABOUT_NO_WORK]


def lists_as_read_by(user, token):
    tallies.run_once()
    waits.count_waits()
    client, found = signed_in(user), {}
    paths = [path.format(format="csv") for path in readable() if not names_something(path)]
    for path in (*paths, *QUERIES.split()):
        answer = client.get(path, headers={"Authorization": f"Bearer {token}"} if "/api/" in path else {})
        text = f"{answer.status_code} {answer.get('Location')}\n{answer.getvalue().decode()}"
        found[path] = PASSING.sub("", text)
    return found


def differences(before, after):
    pairs = ((path, before[path].splitlines(), after[path].splitlines()) for path in before)
    return [line for path, old, new in pairs for line in [*unified_diff(old, new, path, n=0)][:12]]


@pytest.fixture
def own_case(shop, world):
    """Of a workflow that shares nothing with the scene's, so that each page has something to draw."""
    step = world.policy("order")["steps"][0] | {"participant": "depot"}
    contract = world.policy("order")["participants"]["stock"]
    shop.publish(
        {"workflow": "own", "teams": ["travel"], "participants": {"depot": contract}, "steps": [step]}
    )
    world.on("reserve", ref="OWN-1").commit_then_drop()
    return shop.case(shop.run("own", "OWN-1", like="order"))


def test_an_outsider_can_neither_see_nor_touch_anything(own_case, request, monkeypatch):
    outsider = add_user("outsider", "operator", "service", teams=["travel"])
    token, later = token_for(outsider), clock.now() + timedelta(minutes=5)

    def read():
        with monkeypatch.context() as patch:
            patch.setattr(clock, "now", lambda: later)
            patch.setattr(ui, "ledger_now", lambda: later)
            return lists_as_read_by(outsider, token)

    alone = read()
    assert "OWN-1" in alone["/queue"]

    stage = request.getfixturevalue("scene")
    Workflow.objects.exclude(name="own").update(teams=["payments"])
    Delivery.objects.create(workflow="order", event="run.ended", created_at=clock.now(), problem="Refused.")
    with undone():
        User.objects.exclude(pk=outsider.pk).update(is_active=False)  # Who works here is no secret.
        leaks = differences(alone, read())
    assert not leaks, "\n".join(leaks)

    for name, *roles in (("stranger", "operator", "service"), ("onlooker", "operator", "service", "auditor")):
        user = add_user(name, *roles, teams=["sales"])
        stage.tokens[name], stage.cookies[name] = token_for(user), signed_in(user).cookies

    faults = []
    for path in filter(names_something, readable()):
        if (got := attempt(stage, "stranger", "GET", stage.address(path), briefly=True)).status != 404:
            faults.append((path, got))
    for name, (letters, _, data, *given) in writes(stage).items():
        method, path = split(name)
        if letters == ANYONE or "u" in letters or not set(letters) & set("os"):
            continue
        for who, refusals in (("stranger", {404}), ("onlooker", {403, 404})):
            got = attempt(stage, who, method, stage.address(path, *given), data, briefly=True)
            if (got.wrote and path != RETRY) or (names_something(path) and got.status not in refusals):
                faults.append((who, name, got))
    due = list(Delivery.objects.values_list("id", "due_at"))
    assert signed_in(user).post(RETRY).status_code == 302
    assert list(Delivery.objects.values_list("id", "due_at")) == due
    assert not faults, "\n".join(map(str, faults))
