from datetime import timedelta

import pytest

from ledger.policy.messages import Reply
from ledger.policy.schema import Answers, Lookup
from ledger.rules.verdicts import Answer, judge, judge_lookup, retry_after
from ledger.simulator.bench import START
from tests.rules.saga import LOOKUP, reply

CAPTURED = {"done": "body.state == 'captured'"}


def verdict(answer, *declared):
    return judge(Answer(answer, {}), *map(Answers.model_validate, declared))


def test_every_status_has_its_default_verdict():
    expected = dict.fromkeys(range(200, 600), "unknown")
    expected |= dict.fromkeys(range(200, 300), "done") | {202: "pending", 401: "busy", 429: "busy"}
    expected |= dict.fromkeys([400, *range(402, 407), *range(410, 418), 422], "refused")
    assert {status: verdict(Reply(status)) for status in expected} == expected


@pytest.mark.parametrize(
    ("answer", "declared", "expected"),
    [
        (Reply(problem="reset"), [], "unknown"),
        (Reply(problem="no connection", sent=False), [], "busy"),
        (reply(409), [{"done": [409]}], "done"),
        (reply(201), [{"done": [200]}], "done"),
        (reply(404), [{"unknown": [404]}], "unknown"),
        (reply(503), [{"refused": [503]}, {"busy": [503]}], "refused"),
        (reply(503), [{"busy": [429]}, {"busy": [503]}], "busy"),
        (reply(200, {"state": "captured"}), [CAPTURED], "done"),
        (reply(200, {"state": "requires_action"}), [CAPTURED], "unknown"),
        (reply(202), [CAPTURED], "unknown"),
        (reply(402), [CAPTURED], "refused"),
        (reply(200), [{"done": [200]}, CAPTURED], "done"),
        (reply(200, {"state": "captured"}), [CAPTURED | {"refused": "status == `200`"}], "unknown"),
        (reply(503, {"state": "captured"}), [CAPTURED | {"busy": [503]}], "unknown"),
        (reply(400, {"state": 5}), [{"done": "length(body.state) > `0`"}], "unknown"),
        (Reply(400, body=b"<html>"), [CAPTURED], "unknown"),
        (Reply(503, body=b"<html>"), [CAPTURED | {"busy": [503]}], "busy"),
        (Reply(200, body=b"<html>"), [], "done"),
    ],
)
def test_what_is_declared_comes_first_and_any_doubt_is_unknown(answer, declared, expected):
    assert verdict(answer, *declared) == expected


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (reply(200, {"state": "done"}), "done"),
        (reply(404, {"state": "absent"}), "absent"),
        (reply(404, {"error": "no such route"}), "unknown"),
        (reply(200, {}), "unknown"),
        (reply(500, {"state": "absent"}), "unknown"),
        (Reply(404, body=b"Not Found"), "unknown"),
        (Reply(problem="no connection", sent=False), "unknown"),
    ],
)
def test_a_lookup_finds_only_what_its_tests_say_of_a_2xx_or_a_404(answer, expected):
    assert judge_lookup(Answer(answer, {}), Lookup.model_validate(LOOKUP)) == expected


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("120", 120), ("Sat, 01 Jan 2000 00:05:00 GMT", 300), ("soon", 0), ("-5", 0), ("99999999", 86_400)],
)
def test_retry_after_is_seconds_or_a_date_and_at_most_a_day(header, seconds):
    assert retry_after(reply(429, retry_after=header), START) == timedelta(seconds=seconds)
