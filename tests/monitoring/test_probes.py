import re
from pathlib import Path
from signal import SIGCONT, SIGSTOP

import pytest
import urllib3
from django.db import OperationalError
from django.db.models import F
from prometheus_client.parser import text_string_to_metric_families
from ruamel.yaml import YAML

from ledger.access.audit import Actor
from ledger.background import heartbeats
from ledger.holds import halts, pauses
from ledger.models import Heartbeat
from review.monitoring import tallies
from tests.fixtures.people import signed_in, token_for
from tests.fixtures.stack import wait_until

DOCS = Path(__file__).parents[2] / "docs"


def samples_in(text):
    return {
        (
            sample.name.removeprefix("sagaops_"),
            *(value for _, value in sorted(sample.labels.items())),
        ): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }


@pytest.fixture
def scrape(client, settings, db):
    settings.SAGAOPS_METRICS_TOKEN = "for-scraping"
    return lambda token="for-scraping": client.get("/metrics", headers={"Authorization": f"Bearer {token}"})


def test_metrics_need_the_scrape_token_or_an_api_token(scrape, client, auditor, settings):
    assert scrape().status_code == scrape(token_for(auditor)).status_code == 200
    assert scrape("wrong").status_code == client.get("/metrics").status_code == 401
    assert client.get("/api/v1/runs", headers={"Authorization": "Bearer for-scraping"}).status_code == 401
    settings.SAGAOPS_METRICS_TOKEN = ""
    assert scrape("").status_code == 401


def test_metrics_tell_what_happened_and_what_is_stopped(scrape, shop, world):
    world.on("charge", ref="lost").commit_then_drop()
    shop.run("order", "fine")
    shop.run("order", "lost")
    halts.halt(Actor("admin"), "order", reason="Looking.")
    pauses.pause(Actor("admin"), "payments", reason="Looking.")
    shop.run("order", "held")
    tallies.run_once()

    found = samples_in(scrape().text)

    expected = {
        ("runs_started_total", "order"): 3,
        ("runs_ended_total", "completed", "order"): 1,
        ("runs_ended_total", "compensated", "order"): 0,
        ("cases_opened_total", "unknown", "order"): 1,
        ("cases_open", "order"): 1,
        ("calls_total", "payments", "unknown"): 1,
        ("call_duration_seconds_bucket", "+Inf", "payments"): 2,
        ("workflow_halted", "order"): 1,
        ("participant_paused", "payments"): 1,
        ("participant_paused", "stock"): 0,
        ("runs_waiting", "order", "halt"): 1,
        ("heartbeat_age_seconds", "worker"): float("inf"),
        ("ready",): 0,
    }
    assert {name: found[name] for name in expected} == expected
    assert 0 < found["oldest_case_age_seconds", "order"] < 120


def test_the_alert_rules_and_the_manual_name_only_real_metrics_and_labels(scrape, shop):
    shop.publish("order")
    families = list(text_string_to_metric_families(scrape().text))
    labels = {sample.name: set(sample.labels) for family in families for sample in family.samples}

    (group,) = YAML(typ="safe").load(DOCS / "examples/alerts.yaml")["groups"]
    assert group["rules"]
    for rule in group["rules"]:
        (metric,) = set(re.findall(r"sagaops_\w+", rule["expr"]))
        used = re.findall(r"by \((.*?)\)|\{(\w+)=|\$labels\.(\w+)", f"{rule['expr']} {rule['annotations']}")
        assert set(re.findall(r"\w+", " ".join(map(" ".join, used)))) <= labels[metric], rule["alert"]

    documented = set(re.findall(r"`(sagaops_\w+)`", (DOCS / "how-to/monitoring.md").read_text()))
    assert documented == {family.name + "_total" * (family.type == "counter") for family in families}


@pytest.mark.parametrize(("beating", "silent"), [("worker", "scheduler"), ("scheduler", "workers")])
def test_readiness_needs_both_a_worker_and_the_scheduler(client, db, beating, silent):
    heartbeats.beat(beating)
    assert (client.get("/readyz").status_code, client.get("/readyz").json()[silent]) == (503, "silent")
    for role in Heartbeat.Role:
        heartbeats.beat(role)
    assert (client.get("/readyz").status_code, client.get("/healthz").json()["status"]) == (200, "ok")


def test_without_its_database_the_web_process_is_alive_but_not_ready(client, monkeypatch):
    def fail():
        raise OperationalError

    monkeypatch.setattr(heartbeats, "read", fail)
    assert (client.get("/healthz").status_code, client.get("/readyz").status_code) == (200, 503)
    assert client.get("/healthz").json()["database"] == "down"


def test_a_worker_that_is_alive_but_frozen_shows_in_the_console_the_probes_and_the_metrics(
    transactional_db, stack, shop, world, operator
):
    stack.env |= {"SAGAOPS_ENV_DEMO_URL": world.url}
    stack.start("web", "worker", "scheduler")
    bearer = {"Authorization": f"Bearer {token_for(operator)}"}

    def get(path):
        return urllib3.request("GET", stack.url + path, headers=bearer, retries=False)

    def metrics():
        return samples_in(get("/metrics").data.decode())

    wait_until(lambda: get("/readyz").status == 200)
    assert "silent" not in signed_in(operator).get("/banners").text

    stack.signal("worker", SIGSTOP)
    run = shop.start("order", "ORD-1")
    # Once it has missed a heartbeat or two, the rest of the wait is skipped. A live one never gets here.
    wait_until(lambda: heartbeats.read().workers > 2 * heartbeats.BEAT_EVERY)
    Heartbeat.objects.filter(role="worker").update(
        at=F("at") - (heartbeats.SILENT_AFTER - 2 * heartbeats.BEAT_EVERY)
    )

    assert get("/readyz").status == 503
    assert get("/healthz").json()["workers"] == "silent"
    assert get("/healthz").json()["scheduler"] == "ok"
    frozen = metrics()
    assert frozen["ready",] == 0
    assert frozen["heartbeat_age_seconds", "worker"] > 15
    assert frozen["oldest_due_work_age_seconds",] > 0
    page = signed_in(operator).get("/overview").text
    assert "Every worker has been silent" in page
    assert "1 run waits for a worker" in page
    assert "All clear" not in page

    stack.signal("worker", SIGCONT)
    wait_until(lambda: shop.fresh(run).state == "completed" and get("/readyz").status == 200)
    wait_until(lambda: metrics()["runs_ended_total", "completed", "order"] == 1)
