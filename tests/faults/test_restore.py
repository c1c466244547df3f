import psycopg
import pytest
from django.core.management import call_command
from django.db import connection

from ledger.access.models import AuditEntry
from ledger.commands import restoring
from ledger.models import Entry, Run, Workflow
from review.models import Case
from sagaops.demo import WORKFLOWS
from tests.faults.honest import HonestOperator
from tests.fixtures.servers import postgresql
from tests.fixtures.stack import wait_until


@pytest.mark.soak
def test_a_backup_of_a_busy_system_restores_verifies_and_sends_nothing_twice(
    site, stack, world, database_url, tmp_path, restored
):
    site.publish(settles_within=0.5, timeout=4)
    stack.env["SAGAOPS_LEASE_MARGIN"] = "2"
    # The backup finds runs at each step and undo, in flight or between tries; in review; and queued.
    stages = {
        "order": ["reserve", "charge", "ship", "refund", "release"],
        "booking": ["hold", "email", "void"],
    }
    for workflow, operations in stages.items():
        for operation in operations:
            for how in ("sent", "waiting"):
                key = f"{workflow}-{operation}-{how}"
                if operation in ("refund", "release", "void"):
                    world.on("ship" if workflow == "order" else "email", ref=key).refuse()
                if how == "sent":
                    world.on(operation, ref=key).commit_late(2)
                else:
                    world.on(operation, ref=key).answer(429, retry_after=2)
                site.start(workflow, key)
    world.on("invoice", ref="in-review").commit_then_drop()
    site.start("booking", "in-review")
    site.api.post("/workflows/capacity/halt", {"reason": "So that one stays queued."})
    site.start("capacity", "queued")
    stack.start("worker", "scheduler")
    with psycopg.connect(database_url) as session:  # It fixes the moment, however slowly pg_dump starts.
        world.wait_for("release")
        (moment,) = session.execute("SELECT pg_export_snapshot()").fetchone()
        postgresql("pg_dump", "-Fc", f"--snapshot={moment}", f"--file={tmp_path}/backup", database_url)

    # The world moves on, and the ledger that knew of it is lost.
    site.api.post("/workflows/capacity/unhalt", {"reason": "Go."})
    site.start("order", "forgotten")
    HonestOperator(site.api, world.books, undoes=0).work()
    stack.kill_all()
    sent = world.writes()
    with connection.cursor() as cursor:
        cursor.execute("DROP SCHEMA public, pgmq CASCADE; CREATE SCHEMA public")
    connection.close()
    connection.close_pool()
    postgresql("pg_restore", "--exit-on-error", f"--dbname={database_url}", tmp_path / "backup")
    assert {"queued", "running", "compensating"} <= set(Run.objects.values_list("state", flat=True))
    assert Run.objects.exclude(lease=None).exists()

    assert "3 workflows are halted" in stack.run("restored", "--reason=Last night's.").stdout
    site.start("order", "forgotten")  # Its caller starts it again, and it waits behind the halt.
    restored()
    assert not Run.objects.exclude(lease=None).exists()
    assert Run.objects.get(key="forgotten").state == "needs_review"

    stack.start("worker", "scheduler")
    for workflow in WORKFLOWS:
        site.api.post(f"/workflows/{workflow}/unhalt", {"reason": "Every caller has caught up."})
    HonestOperator(site.api, world.books, undoes=0).work()
    assert site.failures() == {}
    assert world.writes() == sent


@pytest.fixture
def restored(capsys):
    def run():
        call_command("restored", reason="A test.")
        return capsys.readouterr().out

    return run


def test_every_unfinished_run_is_put_in_review_in_batches_and_the_audit_log_says_so(
    shop, world, restored, monkeypatch
):
    monkeypatch.setattr(restoring, "BATCH", 2)
    ended = shop.run("order", "ENDED")
    for n in range(5):
        shop.start("order", f"Q-{n}")
    sent = world.requests()

    assert restored().startswith("5 unfinished runs are in review, and 1 workflow is halted.")
    assert restored().startswith("5 unfinished runs are in review")
    shop.work()

    assert world.requests() == sent
    assert list(Case.objects.values_list("kind", flat=True)) == ["restored"] * 5
    assert shop.steps(Run.objects.get(key="Q-0")) == {"reserve": "unknown"}
    assert Entry.objects.filter(run=ended).count() == ended.seq
    assert Workflow.objects.get().halted
    assert AuditEntry.objects.filter(kind="ledger.restore", reason="A test.").count() == 2
    assert AuditEntry.objects.filter(kind="run.quarantine").values("run_id").distinct().count() == 5


def test_a_run_that_sent_nothing_after_the_backup_goes_on_once_that_is_known(site, shop, world, restored):
    site.publish(settles_within=0.1, timeout=1)
    site.start("order", "ORD-7")
    restored()
    operator = HonestOperator(site.api, world.books, undoes=0)
    wait_until(lambda: "resume" in operator.visit(Case.objects.get().id))
    shop.work()
    assert world.writes() == ["reserve", "charge", "ship"]
