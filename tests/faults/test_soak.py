import pytest
import requests
from django.db import connection, transaction

from ledger.models import Run
from tests.faults.honest import HonestOperator
from tests.faults.judge import failures
from tests.faults.soak import Plan, soak


@pytest.mark.soak
@pytest.mark.timeout(400)
def test_a_short_soak_loses_nothing_and_doubles_nothing(tmp_path):
    report = soak(Plan(runs=200, rate=20, pause=2, longest=3.5), tmp_path)
    assert failures(report.findings) == {}
    assert report.injected.total() > 40
    assert report.seen["operator: attest"] > 0


def test_the_judge_finds_every_kind_of_failure(site, shop, world):
    site.publish()
    world.on("ship", ref="UNDONE").refuse()
    world.on("hold", ref="UNKNOWN").commit_then_drop()
    site.start("order", "LOST", "DOUBLED", "REFUNDED", "ALTERED", "UNDONE")
    site.start("booking", "UNKNOWN")
    shop.work()
    HonestOperator(site.api, world.books).visit(Run.objects.get(key="UNKNOWN").case_id)
    shop.work()
    assert site.failures() == {}

    def behind_its_back(ref, path, **body):
        with requests.Session() as session:
            session.trust_env = False
            session.post(f"{world.url}/payments/{path}", json=body, headers={"Run-Reference": ref})

    (charge,) = (effect for effect in world.books.effects("REFUNDED") if effect.operation == "charge")
    behind_its_back("REFUNDED", "refunds", charge=charge.id)
    behind_its_back("DOUBLED", "charges")
    behind_its_back("UNDONE", "refunds", charge="CH-0")
    world.on("hold", ref="OPEN").drop()
    site.start("booking", "OPEN")
    shop.work()
    site.start("order", "STUCK")
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")
        cursor.execute(
            "UPDATE ledger_entry SET actor = 'x' WHERE run_id = %s", [Run.objects.get(key="ALTERED").id]
        )
        cursor.execute("DELETE FROM ledger_run WHERE key = 'LOST'")

    found = {kind: " ".join(lines) for kind, lines in site.failures().items()}
    assert found.pop("lost runs") == "LOST"
    assert found.pop("doubled effects") == "DOUBLED: charge, 2 times"
    assert found.pop("undos of nothing") == "UNDONE: refund of CH-0"
    assert "REFUNDED is completed" in found.pop("end states that disagree with the books")
    assert found.pop("runs stuck without a case") == "STUCK is queued"
    assert found.pop("cases that could not be closed").startswith("OPEN: ")
    assert "ALTERED" in found.pop("journals that do not verify")
    assert found == {}
