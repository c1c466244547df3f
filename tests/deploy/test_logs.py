import json
import logging

import pytest
from celery import shared_task
from django.urls import path

from sagaops.logs import JsonFormatter, TextFormatter

CARD = "4242-4242"


def broken_view(request, token):
    try:
        int(CARD)
    except ValueError as error:
        raise RuntimeError(token) from error


urlpatterns = [path("callbacks/<token>", broken_view)]


@shared_task
def broken_task(card):
    raise ValueError(card)


def test_a_line_carries_the_run_and_the_operation_and_no_other_extra(caplog):
    extra = {"run": 7, "operation": "order:ORD-7:charge", "body": CARD}
    logging.getLogger("ledger.engine").warning("No answer", extra=extra)
    (record,) = caplog.records

    entry = json.loads(JsonFormatter().format(record))
    assert entry.keys() == {"time", "level", "logger", "process", "message", "run", "operation"}
    assert TextFormatter().format(record).endswith("No answer run=7 operation=order:ORD-7:charge")


@pytest.mark.urls(__name__)
def test_a_failed_request_is_logged_by_route_and_place_without_its_data(settings, client, caplog):
    settings.MIDDLEWARE = []
    client.raise_request_exception = False
    client.post(f"/callbacks/{CARD}?card={CARD}")

    line = JsonFormatter().format(caplog.records[-1])
    assert CARD not in line
    assert json.loads(line)["message"] == "POST /callbacks/<token> answered 500"
    assert all(clue in line for clue in ("ValueError", "RuntimeError", "in broken_view"))


def test_a_failed_task_is_logged_without_its_arguments(caplog):
    broken_task.apply([CARD])
    line = JsonFormatter().format(caplog.records[-1])
    assert CARD not in line
    assert "broken_task raised unexpected" in line
