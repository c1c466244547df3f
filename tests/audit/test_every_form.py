"""Every form that changes something acts once, and only on what its page showed."""

import json
import re
from contextlib import contextmanager
from copy import deepcopy

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from ledger.access import accounts
from ledger.access.audit import Actor
from ledger.commands import approving, cancelling, erasing
from ledger.holds import halts, pauses
from ledger.models import Delivery
from review.bulk import jobs
from review.cases import actions
from review.integrity import alterations
from review.integrity.replay import Discrepancy
from review.models import Alteration, BulkJob, Statement
from review.policies import drafts
from tests.audit.routes import DRAFT, PARTS, ROLES, VERSION, writes
from tests.audit.scene import fresh, undone
from tests.fixtures.forms import Forms
from tests.fixtures.people import add_user

SOMEONE = Actor("someone-else")
SESSION = {"/login", "/logout"}
# A form that is not on the page at its own address.
PAGES = {
    "/cases/{id}/{action}": "/cases/{id}",
    "/queue/claim-next": "/queue",
    "/bulk/preview": "/queue",
    "/people/add": "/people",
    "/approvals/rejected/{pk}/dismiss": "/queue",
    "/people/tokens/{pk}/revoke": "/people/{colleague}",
    **{f"/bulk/{{id}}/{verb}": "/bulk/{id}" for verb in ("start", "stop")},
    **dict.fromkeys(("/notifications/retry", "/notifications/{id}/retry"), "/notifications"),
    **{f"/statements/{{id}}/{verb}": "/statements/{id}" for verb in ("read", "confirm", "discard")},
    f"{VERSION}/revert": VERSION,
    **{f"{VERSION}/drills/{end}": f"{VERSION}/drills" for end in ("simulated", "real", "{pk}/stop")},
    f"{DRAFT}/merge": f"{DRAFT}/publish",
    **dict.fromkeys((f"{DRAFT}/discard", f"{DRAFT}/step/move"), DRAFT),
    **{f"{DRAFT}/{part}/remove": f"{DRAFT}/{part}" for part in PARTS},
}
# These need an earlier step, or single sign-on. Each is sent here with the token of a form beside it.
DRAWN_LATER = {
    "/bulk/{id}/follow-up": "/queue",
    "/policies/conductor/answers": "/policies/new",
    **dict.fromkeys(("/people/{pk}/link", "/people/{pk}/unlink"), "/people/{pk}"),
}
# Why nothing that can happen meanwhile makes each of these wrong.
ALWAYS_RIGHT = {
    "/queue/claim-next": "It asks for whichever case is next.",
    "/bulk/preview": "It only shows what would be done.",
    "/bulk/{id}/follow-up": "It only shows what would be done.",
    "/statements": "It only keeps a file, to be previewed.",
    "/bulk/{id}/stop": "Stopping must never be refused because the job has moved on.",
    f"{VERSION}/drills/{{pk}}/stop": "The same.",
    f"{VERSION}/drills/simulated": "A version never changes.",
    "/notifications/retry": "Each was going to be tried again, and keeps its id.",
    "/approvals/rejected/{pk}/dismiss": "It dismisses none that came after the one that it names.",
    "/people/tokens/{pk}/revoke": "A token never changes, but to be revoked.",
}


def meanwhile(scene, cast, shop, monkeypatch):
    """By address: what someone else does between the drawing of its form and its submit."""
    admin = Actor.of(cast["admin"])

    def again(stop, lift, name):
        return lambda: (lift(SOMEONE, name, reason="Over."), stop(SOMEONE, name, reason="Checked."))

    def edit(name="order"):
        with drafts.editing(admin, name, based_on=None if drafts.latest_of(name) else 0) as draft:
            policy = deepcopy(scene.policy) | {"workflow": name, "description": "Theirs."}
            policy["steps"][2]["description"], policy["participants"]["stock"]["timeout"] = "Theirs.", "7s"
            draft.source = json.dumps(policy, indent=1)

    def start_and_stop():
        job = BulkJob.objects.get(state="ready")
        jobs.start(Actor.of(job.author), job.id)
        jobs.stop(SOMEONE, job.id)

    def claim():
        rival = Actor.of(add_user("rival", "operator"))
        actions.perform(rival, scene.unclaimed.id, actions.Intent(action="claim"), version=None)

    def reject():
        approving.answer(
            Actor.of(scene.colleague), scene.waiting.id, "sign_off", approved=False, reason="No."
        )

    def find_another():
        alterations.keep([Discrepancy(str(scene.settled), "Its output was changed.", str(scene.settled.id))])

    def give_a_role():
        for user in (scene.colleague, scene.leaver):
            accounts.set_roles(admin, user, ["admin"])

    def move_a_participant():
        monkeypatch.setattr("review.views.drills._address", lambda template: "https://live.example.com")

    return {
        "/workflows/{name}/halt": lambda: halts.halt(SOMEONE, "order", reason="First."),
        "/workflows/{name}/unhalt": again(halts.halt, halts.unhalt, "booking"),
        "/participants/{name}/pause": lambda: pauses.pause(SOMEONE, "payments", reason="First."),
        "/participants/{name}/unpause": again(pauses.pause, pauses.unpause, scene.paused),
        "/runs/{id}/cancel": lambda: cancelling.cancel(SOMEONE, scene.unclaimed.run_id, reason="First."),
        **{f"/runs/{{id}}/approvals/{{step}}/{verb}": reject for verb in ("approve", "reject")},
        "/runs/{id}/erase": lambda: erasing.erase(SOMEONE, scene.settled.id, reason="First."),
        "/integrity/{pk}/acknowledge": lambda: alterations.acknowledge(
            SOMEONE, Alteration.objects.all(), reason="Seen."
        ),
        **dict.fromkeys(("/integrity/acknowledge", "/integrity/runs/{run_id}/acknowledge"), find_another),
        "/cases/{id}/{action}": claim,
        "/bulk/{id}/start": start_and_stop,
        "/statements/{id}/read": lambda: Statement.objects.update(state="sorting"),
        **{
            f"/statements/{{id}}/{verb}": lambda: Statement.objects.update(state="confirmed")
            for verb in ("confirm", "discard")
        },
        **{f"/notifications/{{id}}/{verb}": Delivery.objects.all().delete for verb in ("retry", "discard")},
        f"{VERSION}/revert": lambda: shop.publish("order", description="Third."),
        f"{VERSION}/drills/real": move_a_participant,
        "/policies/new": lambda: edit("fresh"),
        "/policies/upload": lambda: edit("up"),
        "/policies/conductor/answers": lambda: edit("imported"),
        f"{DRAFT}/merge": lambda: edit("booking"),
        **{
            f"{DRAFT}/{end}": edit
            for end in (
                "source",
                "publish",
                "discard",
                "step/move",
                "step/remove",
                "participant/remove",
                *PARTS,
            )
        },
        "/people/add": lambda: add_user("new", "auditor"),
        **{
            f"/people/{{pk}}/{end}": give_a_role
            for end in ("access", "password", "deactivate", "reactivate", "tokens", "link", "unlink")
        },
        "/account": lambda: accounts.set_password(admin, cast["operator"], "one that an admin chose"),
    }


@pytest.fixture
def forms(scene):
    """Each form's address in the table, with a function that draws it and gives one that sends it."""

    def draw(name, letters, data, given):
        client = Client()
        client.cookies.load({key: each.value for key, each in scene.cookies[ROLES[letters[0]]].items()})
        address = scene.address(name, *given)
        page = PAGES.get(name) or DRAWN_LATER.get(name) or re.sub(r"(/people/{pk})/.*", r"\1", name)
        drawn = Forms(client.get(scene.address(page, {"colleague": scene.colleague.pk} | (given or [{}])[0])))
        hidden = drawn.to(address)
        if name in DRAWN_LATER:
            hidden = {key: [*drawn.found.values()][-1][key] for key in ("form_id", "shown")}
        assert "form_id" in (hidden or {}), f"No form on {page} posts to {name} with a form_token."
        assert resolve(address.partition("?")[0]).func.acts_once
        sent = {key: value for key, value in (data | hidden).items() if value is not None}
        return lambda: client.post(address, {key: fresh(value) for key, value in sent.items()})

    return {
        name: lambda name=name, letters=letters, data=data, given=given: draw(name, letters, data, given)
        for name, (letters, kind, data, *given) in writes(scene).items()
        if kind and "/api/" not in name and name not in SESSION and isinstance(data, dict)
    }


@contextmanager
def written():
    tables = set()
    with CaptureQueriesContext(connection) as queries:
        yield tables
    for query in queries:
        tables.update(re.findall(r'^\s*(?:INSERT INTO|UPDATE|DELETE FROM) "?([a-z]+_\w+)', query["sql"]))
    tables -= {"django_session", "review_submission"}


def test_a_second_submit_changes_nothing_and_is_answered_as_the_first_was(forms):
    faults = []
    for name, draw in forms.items():
        with undone():
            send = draw()
            with written() as at_first:
                first = send()
            with written() as again:
                second = send()
        answers = [
            (each.status_code, each.get("Location"), each.get("HX-Trigger")) for each in (first, second)
        ]
        if not at_first or again or first.status_code >= 400 or answers[0] != answers[1]:
            faults.append((name, at_first, again, answers))
    assert not faults, "\n".join(map(str, faults))


def test_a_form_whose_page_is_out_of_date_changes_nothing(forms, scene, settled, cast, shop, monkeypatch):
    scene.settled = settled
    changes, faults = meanwhile(scene, cast, shop, monkeypatch), []
    assert set(forms) == changes.keys() | ALWAYS_RIGHT.keys()
    for name, change in changes.items():
        with undone():
            send = forms[name]()
            change()
            with written() as tables:
                answer = send()
        if tables or answer.status_code >= 500:
            faults.append((name, answer.status_code, tables))
    assert not faults, "\n".join(map(str, faults))


def test_a_form_that_was_drawn_for_someone_else_changes_nothing(scene, cast):
    client = Client()
    client.force_login(cast["operator"], backend="django.contrib.auth.backends.ModelBackend")
    hidden = Forms(client.get("/queue")).to("/queue/claim-next")
    client.force_login(scene.colleague, backend="django.contrib.auth.backends.ModelBackend")
    answer = client.post(
        "/queue/claim-next", hidden, headers={"Referer": "http://testserver/queue"}, follow=True
    )
    assert "You are now signed in as colleague" in answer.text
    assert not scene.unclaimed.run.journal.filter(kind="claimed").exists()
