"""An installation with something for every address to act on, and a way to try each."""

import json
import re
from contextlib import contextmanager
from copy import deepcopy
from types import SimpleNamespace

import pytest
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from ledger.access import accounts, tokens
from ledger.access.audit import Actor
from ledger.access.models import AuditEntry, SsoIdentity
from ledger.holds import halts, pauses
from ledger.models import Delivery
from ledger.runtime import clock
from review.bulk import jobs, previews, statements
from review.cases import files
from review.integrity import alterations
from review.integrity.replay import Discrepancy
from review.models import Alteration, Case
from review.policies import drafts, drills
from review.statements.forms import MappingForm
from review.statements.mapping import Mapping
from tests.audit.routes import STATEMENT
from tests.fixtures.editor import Editor, attached
from tests.fixtures.forms import ConsoleClient
from tests.fixtures.people import add_user, signed_in, token_for
from tests.fixtures.statements import answers_to, previewed, uploaded
from tests.fixtures.waits import PACKED, SIGN_OFF, order_with

# Bookkeeping, which even reading can touch.
UNAUDITED_TABLES = {
    "access_auditentry",
    "access_token",
    "django_session",
    "review_checkpoint",
    "review_submission",
}


@pytest.fixture
def scene(settled, shop, world, cast, settings):
    """Something for every address to act on."""
    operator, admin = Actor.of(cast["operator"]), Actor.of(cast["admin"])
    resolve("/")  # The routes must be loaded first, since this setting would add some.
    settings.SAGAOPS_OIDC_ISSUER = "http://127.0.0.1"  # Only for a person's page to offer its forms.
    scene = SimpleNamespace(policy=world.policy("order"), input=world.input("order", "NEW"))
    anyones = SIGN_OFF | {"approval": {"ask": "Ship it?"}}
    extras = {"name": "extras", "for_each": "['a']", "when": "item == 'b'", "wait": {"for": "1s"}}
    shop.publish(order_with(world, extras, anyones, PACKED, workflow="waiting"))
    scene.waiting = shop.run("waiting", "WAITS", like="order")
    world.always("charge").commit_then_drop()
    scene.unclaimed = shop.case(shop.run("order", "ORD-8"))
    job, scene.running_job = (
        previews.prepare(operator, "claim", Case.objects.unresolved(), scope="All") for _ in range(2)
    )
    jobs.start(operator, scene.running_job.id)

    scene.unread, scene.previewed = uploaded(operator, STATEMENT), previewed(operator, STATEMENT)
    scene.mapping = answers_to(MappingForm(scene.unread, Mapping(kind="Type")))
    confirmed = previewed(operator, STATEMENT)
    jobs.stop(operator, statements.confirm(operator, confirmed, reason="Checked.").id)

    shop.publish("order", workflow="guarded", review={"approve": ["waive"]})
    guarded = shop.run("guarded", "ORD-9", like="order")
    shop.act(cast["operator"], guarded, "claim")
    shop.act(cast["operator"], guarded, "waive", step="charge")
    scene.rejected = shop.act(add_user("approver", "operator"), guarded, "reject").proposals.get()

    first = shop.publish("booking")
    with drafts.editing(admin, "booking") as draft:
        draft.source = json.dumps(json.loads(first.source), indent=1)
    for name in ("booking", "order"):
        shop.publish(name, description="Second.")
    with drafts.editing(admin, "order") as scene.draft:
        scene.draft.source = json.dumps(scene.policy | {"description": "Drafted."}, indent=1)
    scene.outdated = drafts.opened(admin, "booking")
    editor = Editor(cast["admin"], "order")

    def form(noun, name=None):
        initial = (
            editor.client.get(f"{editor.url}/{noun}", {"name": name} if name else {}).context["form"].initial
        )
        return initial | ({"timeout": "3s"} if noun == "participant" else {"description": "Edited."})

    scene.form = form
    sheet = drills.ask_for_real(admin, settled.policy, scene.input | {"order_id": "${run.key}"}, reason="")
    halts.halt(admin, "booking", reason="Checked.")
    scene.paused = min(set(first.spec.participants) - set(settled.spec.participants))
    pauses.pause(admin, scene.paused, reason="Checked.")
    alterations.keep([Discrepancy(str(settled), "Its journal was rewritten.", str(settled.id))])
    scene.alteration = Alteration.objects.get()
    delivery = Delivery.objects.create(
        event="run.ended", body="{}", created_at=clock.now(), problem="Refused."
    )
    scene.colleague, scene.leaver = add_user("colleague", "operator"), add_user("leaver", "operator")
    tokens.issue(admin, scene.colleague, name="script")
    scene.newcomer, _ = (
        SsoIdentity.objects.create(subject=subject, user=user, seen_at=clock.now())
        for subject, user in (("1", None), ("2", scene.leaver))
    )
    accounts.set_active(admin, scene.leaver, active=False)

    file = files.upload(operator, guarded.case_id, "seen.txt", b"Seen.")
    shop.act(cast["operator"], guarded, "note", files=[file.id])

    ids = {"runs": settled.id, "cases": scene.unclaimed.id, "bulk": job.id, "notifications": delivery.id}
    ids["statements"] = confirmed.id
    named = {"run_id": settled.id, "case_id": scene.unclaimed.id, "job_id": job.id, "name": "order"}
    named |= {"version": 1, "seq": 2, "format": "csv", "action": "claim"}

    def address(path, given={}):  # noqa: B006
        section = path.split("/")[1]
        values = named | {
            "id": ids.get(section),
            "pk": scene.colleague.pk if section == "people" else sheet.pk,
        }
        if "{file_id}" in path:
            given = given | {"id": guarded.id, "run_id": guarded.id, "file_id": file.id}
        if "/steps/" in path:
            values |= {"id": scene.waiting.id, "step": "extras" if path.endswith("items") else "sign_off"}
        return f"{path.format_map(values | given)}?{given.get('?', '')}"

    scene.address = address
    scene.tokens = {role: token_for(user) for role, user in cast.items()}
    scene.cookies = {role: signed_in(user).cookies for role, user in cast.items()}
    return scene


@contextmanager
def undone():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def attempt(scene, role, method, address, data=None, *, briefly=False):
    """Whether they were let in, the kinds of audit entry that it wrote, and the other tables that it did.

    `briefly` asks as htmx does, which spares drawing a page for a refusal.
    """
    for_api = address.startswith("/api/")
    with undone():
        if role and for_api:
            client = Client(headers={"Authorization": f"Bearer {scene.tokens[role]}"})
        else:
            client = Client(headers={"HX-Request": "true"}) if briefly else ConsoleClient()
            client.cookies = deepcopy(scene.cookies.get(role, client.cookies))
        before = AuditEntry.objects.latest("id").id
        with CaptureQueriesContext(connection) as queries:
            if isinstance(data, bytes):
                answer = client.generic(method, address, data)
            elif for_api:
                answer = client.generic(
                    method, address, json.dumps(data) if data is not None else "", "application/json"
                )
            elif method == "GET":
                answer = client.get(address)
            else:
                answer = client.post(
                    address, {name: fresh(value) for name, value in data.items() if value is not None}
                )
        written = {
            table
            for query in queries
            for table in re.findall(r'(?:INSERT INTO|UPDATE|DELETE FROM) "?([a-z]+_\w+)', query["sql"])
        }
        kinds = set(AuditEntry.objects.filter(id__gt=before).values_list("kind", flat=True))
    sent_to_sign_in = answer.get("Location", "").startswith("/login") and not address.startswith("/logout")
    admitted = answer.status_code not in (401, 403) and not sent_to_sign_in
    return SimpleNamespace(
        status=answer.status_code, admitted=admitted, kinds=kinds, wrote=written - UNAUDITED_TABLES
    )


def fresh(value):
    """A file can be read only once."""
    return attached(value.file.getvalue()) if hasattr(value, "file") else value
