"""The pages of published policies: the list, a workflow, its history, export and revert."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from ledger.access.models import AuditEntry
from ledger.models import Workflow
from tests.fixtures.editor import BOOKING, LOOKUP, Editor, long_policy, publish
from tests.fixtures.people import signed_in

MARKUP = "<img src=x onerror=alert(1)>"


def test_an_open_case_keeps_its_version_until_it_is_repinned(editor, shop, world, operator):
    world.on("invoice").commit_then_drop()
    stuck = shop.run("booking", "B-1")
    editor.edit("step", "invoice", LOOKUP)
    editor.post("publish", reason="Billing can now be asked.")

    history = signed_in(operator).get("/workflows/booking/versions")

    assert [(version.version, runs) for version, runs in history.context["listed"]] == [
        (2, []),
        (1, [("needs_review", 1)]),
    ]
    assert "/runs?workflow=booking&amp;version=1&amp;state=needs_review" in history.text
    assert "1 open case" in signed_in(operator).get("/workflows").text
    shop.act(operator, stuck, "claim")
    shop.act(operator, stuck, "repin")
    assert shop.fresh(stuck).policy.version == 2


def test_an_export_is_audited_and_publishes_to_the_same_policy(editor, auditor):
    response = signed_in(auditor).get("/workflows/booking/versions/1/export")

    assert response["Content-Disposition"] == 'attachment; filename="booking-v1.yaml"'
    assert publish(response.content).version == 1
    assert AuditEntry.objects.get(kind="policy.export").actor == "auditor"


def test_a_revert_publishes_a_copy_unless_a_version_came_that_was_not_seen(editor):
    publish(BOOKING + "deadline: 5m\n")
    publish(BOOKING + "deadline: 6m\n", "second-admin")
    url = "/workflows/booking/versions/1/revert"

    refused = editor.client.post(url, {"based_on": 2, "reason": "Too tight."})
    assert refused.status_code == 409
    assert "second-admin has published version 3" in refused.text

    editor.client.post(url, refused.context["form"].data.dict())
    latest = Workflow.objects.get().policy
    assert (latest.version, latest.source, latest.reason) == (4, BOOKING, "Back to version 1: Too tight.")


def test_other_staff_read_but_cannot_edit(editor, operator, auditor):
    for client in (signed_in(operator), signed_in(auditor)):
        page = client.get("/workflows/booking")
        assert "POST /invoices" in page.text
        assert "every timeout here needs a person" in page.text
        assert editor.url not in page.text
        assert client.get(editor.url).status_code == 403
        assert client.post("/workflows/booking/versions/1/revert").status_code == 403


def test_what_does_not_exist_is_not_found(editor):
    for path in ("nothing", "nothing/draft", "booking/versions/2", f"booking/versions/{10**30}/export"):
        assert editor.client.get(f"/workflows/{path}").status_code == 404


def test_markup_in_a_policy_or_a_reason_stays_text(editor):
    editor.edit("step", "hold", {"evidence": MARKUP, "do-target": f"/{MARKUP}"})
    editor.edit("settings", None, {"description": MARKUP, "review-team": MARKUP})
    editor.post("publish", reason=MARKUP)
    editor.post("source", source=f'{BOOKING}"`{MARKUP}`": 1\n# </textarea>{MARKUP}\n')
    pages = ["", "/booking", "/booking/versions", "/booking/versions/2"]

    for page in [*pages, "/booking/draft", "/booking/draft/source", "/booking/draft/publish"]:
        text = editor.client.get(f"/workflows{page}").text
        assert "&lt;img" in text, page
        assert "<img src=x" not in text, page


def test_pages_take_as_many_queries_for_much_as_for_little(admin):
    editor = Editor(admin, "long")

    def queries(version):
        counts = []
        for page in ("", "/long", "/long/versions", f"/long/versions/{version}", "/long/draft"):
            editor.client.get(f"/workflows{page}")
            with CaptureQueriesContext(connection) as made:
                editor.client.get(f"/workflows{page}")
            counts.append(len(made))
        return counts

    publish(long_policy(1))
    little = queries(1)
    for steps in range(2, 10):
        publish(long_policy(steps))
        publish(long_policy(1).replace("long", f"other_{steps}"))

    assert queries(9) == little
