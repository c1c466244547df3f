"""What tests, outputs and the defaults make of a body that is not JSON."""

import json

import pytest

from ledger.policy import unreadable
from ledger.policy.calls import Lookup
from ledger.policy.documents import read_body
from ledger.policy.expressions import evaluate
from ledger.policy.messages import Reply
from ledger.rules.answers import Answer
from ledger.rules.verdicts import judge_lookup
from tests.fixtures.costs import counting_calls
from tests.rules.saga import OK, REFUSED, Saga, reply, step
from tests.rules.test_verdicts import terms_of, verdict


def typed(content_type):
    return lambda body, status=200: Reply(status, {"content-type": content_type}, body.encode(), sent_in=0)


xml, text = typed("application/soap+xml; charset=utf-8"), typed("Text/Plain")


def value_of(answer):
    return read_body(answer.body, answer.headers)[1]


def looked_up(answer, **tests):
    return judge_lookup(Answer(answer, {}), terms_of(), Lookup.model_validate({"get": "/", **tests}))


@pytest.mark.parametrize(
    ("answer", "value"),
    [
        (text("h1\r\n"), "h1"),
        (text("\ufeff007"), "007"),
        (text('{"id": "h1"}'), {"id": "h1"}),
        (xml('{"id": "h1"}'), {"id": "h1"}),
        (text("<a>1</a>"), "<a>1</a>"),
        (text(" \n"), None),
        (xml('\n<?xml version="1.0" encoding="utf-16"?><a>é &amp; <![CDATA[<]]></a>'), {"a": "é & <"}),
        (
            xml('<a id="1"><b>x</b><c/><b>y</b>z</a>'),
            {"a": {"@id": "1", "b": ["x", "y"], "c": None, "#text": "z"}},
        ),
        (xml('<s:a xmlns:s="urn:s"><s:b xsi:type="int">007</s:b></s:a>'), {"a": {"b": "007"}}),
        (xml('<!DOCTYPE a SYSTEM "a.dtd"><a>1</a>'), {"a": "1"}),
        (xml('<a x:id="1" y:id="2"/>'), {"a": {"@id": unreadable.INEXACT}}),
        (xml("<a><b>1</b>"), unreadable.CORRUPT),
        (text("h\0001"), unreadable.CORRUPT),
        (typed("text/html")("<a>1</a>"), unreadable.CORRUPT),
        (typed("application/xhtml+xml")("<html/>"), unreadable.CORRUPT),
    ],
)
def test_a_body_is_json_if_it_can_be_and_else_what_it_declares(answer, value):
    assert value_of(answer) == value


def test_xml_defines_nothing_fetches_nothing_and_cannot_grow(tmp_path):
    (file := tmp_path / "private").write_text("private")
    (dtd := tmp_path / "a.dtd").write_text('<!ENTITY e "private">')
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for document in (
        f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}]><a>&e9;</a>',
        f'<!DOCTYPE a [<!ENTITY e SYSTEM "{file.as_uri()}">]><a>&e;</a>',
        f'<!DOCTYPE a SYSTEM "{dtd.as_uri()}"><a>&e;</a>',
        f'<!DOCTYPE a [<!ATTLIST b c CDATA "{"x" * 10_000}">]><a>{"<b/>" * 1000}</a>',
        "<a>" * 100_000 + "</a>" * 100_000,
    ):
        assert value_of(xml(document)) == unreadable.CORRUPT


def test_errors_inside_errors_are_looked_through_once():
    def cost(depth):
        answer = xml(f"<a>{'<error>' * depth}{'<b/>' * 10_000}{'</error>' * depth}</a>")
        with counting_calls() as calls:
            assert verdict(answer) == "done"
        return calls()

    assert cost(30) < 6 * cost(1)


RELEASED = "body.code == 'already_released'"


@pytest.mark.parametrize(
    ("answer", "answers", "expected"),
    [
        (Reply(204), {"done": f"{RELEASED} || status == `204`"}, "done"),
        (Reply(204), {"done": f"status == `204` || {RELEASED}", "refused": "body.code == 'no'"}, "done"),
        (Reply(204), {"refused": "length(body.errors) > `0`"}, "done"),
        (Reply(204), {"done": "!(body.error)"}, "done"),
        (Reply(404), {"done": f"{RELEASED} || status == `404`"}, "done"),
        (Reply(404), {"done": RELEASED}, "refused"),
        (Reply(429), {"done": RELEASED}, "busy"),
        (Reply(200), {"done": RELEASED}, "unknown"),
        (Reply(200), {"done": "!(body.error)"}, "unknown"),
        (Reply(500), {"done": "!(body.error)"}, "unknown"),
        (Reply(500), {"refused": "body.state != 'ok'"}, "unknown"),
        (Reply(400), {"unknown": "contains(body.message, 'later') || status == `400`"}, "unknown"),
        (Reply(200, flaw="its body is compressed"), {}, "unknown"),
        (Reply(204, flaw="its body is compressed"), {"done": "!(body.error)"}, "unknown"),
        (text("OK"), {"done": "body == 'OK'"}, "done"),
        (text("NO FUNDS"), {"done": "body == 'OK'", "refused": "starts_with(body, 'NO')"}, "refused"),
        (text("h1"), {"done": "status == `200`"}, "done"),
        (xml("<r><state>paid</state></r>"), {"done": "body.r.state == 'paid'"}, "done"),
        (xml("<Fault>51</Fault>"), {"done": "body.r.id", "refused": "body.Fault == '51'"}, "refused"),
        # These were written for JSON.
        (text("ERROR: no funds"), {"done": "!(body.error)"}, "unknown"),
        (text("ERROR: no funds"), {"done": "body && body.state != 'failed'"}, "unknown"),
        (text('{"error": "no fu'), {"done": "body.error == null"}, "unknown"),
        (text("no funds"), {"done": 200, "refused": "body.state == 'failed'"}, "unknown"),
        (xml("<r><error>51</error></r>"), {"done": "status == `200` && !(body.error)"}, "unknown"),
        (xml("<r><error>51</error></r>"), {"done": "body"}, "unknown"),
        (xml("<r><state>failed</state></r>"), {"done": 200, "refused": "body.state == 'failed'"}, "unknown"),
    ],
)
def test_a_test_decides_only_on_a_body_that_it_was_written_for(answer, answers, expected):
    assert verdict(answer, answers) == expected


@pytest.mark.parametrize(
    ("answer", "tests", "expected"),
    [
        (Reply(404), {"done": "body.state == 'paid'", "absent": "status == `404`"}, "absent"),
        (Reply(404), {"done": "length(body.data) > `0`", "absent": "status == `404`"}, "absent"),
        (Reply(404), {"done": "body.state == 'paid'", "absent": "body.code == 'none'"}, "unknown"),
        (Reply(404), {"done": "body.state != 'failed'"}, "unknown"),
        (Reply(204), {"done": "body.id", "absent": "!body"}, "absent"),
        (Reply(200), {"done": "body.id", "absent": "!(body.id)"}, "unknown"),
        (text("Back soon"), {"done": "body[?id]", "absent": "!(body[?id])"}, "unknown"),
        (xml("<maintenance/>"), {"done": "body.r.id", "absent": "!(body.r.id)"}, "unknown"),
    ],
)
def test_a_lookup_finds_nothing_absent_for_want_of_a_body(answer, tests, expected):
    assert looked_up(answer, **tests) == expected


@pytest.mark.parametrize(
    ("ids", "expected"), [("", "absent"), ("a", "done"), ("b", "absent"), ("ba", "done")]
)
def test_a_filter_takes_one_xml_element_as_a_list_of_one(ids, expected):
    answer = xml(f"<all>{''.join(f'<p><id>{id}</id></p>' for id in ids)}</all>")
    ours = "body.all.p[?id == 'a']"
    assert looked_up(answer, done=ours, absent=f"!({ours})") == expected


def paypal_order(*statuses, kind="captures"):
    payments = {kind: [{"id": "7KY", "status": status} for status in statuses]}
    return reply(201, {"id": "24F", "status": "COMPLETED", "purchase_units": [{"payments": payments}]})


@pytest.mark.parametrize(
    "answer",
    [
        text("Declined"),
        text("card_declined"),
        xml("<HTML><p>Sign in</p></HTML>"),
        xml("<r><id>1</id><error><code>51</code><text>No funds</text></error></r>"),
        xml('<r><a><b><c><Errors><Item code="51"/></Errors></c></b></a></r>'),
        xml(f'<r note="{"x" * 5000}"><status code="5">failed</status></r>'),
        xml(
            "<e:Envelope><e:Body><e:Fault><e:Code><e:Value>e:Sender</e:Value></e:Code></e:Fault></e:Body></e:Envelope>"
        ),
        xml("<r><status>ok</status><payment><status>declined</status></payment></r>"),
        typed("application/octet-stream")('<r><error code="51"/></r>'),
        paypal_order("DECLINED"),
        paypal_order("DENIED", kind="authorizations"),
    ],
)
def test_a_failure_that_is_reported_deep_inside_is_not_done(answer):
    assert verdict(answer) == "unknown"


@pytest.mark.parametrize(
    "answer",
    [
        text("h1"),
        text("Reserved with no error"),
        xml("<Envelope><Body><id>1</id></Body></Envelope>"),
        xml('<r><id>1</id><errors type="array"/><error xsi:nil="true"/><Errors count="0"/></r>'),
        xml("<r><error><code>0</code><text>Success</text></error></r>"),
        xml("<r><status>paid</status><checks><status>failed</status></checks></r>"),
        paypal_order("COMPLETED"),
        paypal_order("DECLINED", "COMPLETED"),
        reply(200, {"id": "1", "metadata": {"payment": {"status": "failed"}}}),
    ],
)
def test_a_success_with_a_past_is_still_done(answer):
    assert verdict(answer) == "done"


def test_an_undo_is_judged_by_its_refund_and_not_by_the_payment():
    answers = paypal_order("DECLINED"), paypal_order("FAILED", kind="refunds")
    assert [verdict(answer, kind="undo") for answer in answers] == ["done", "unknown"]


@pytest.mark.parametrize(
    ("answer", "output", "path"),
    [
        (text("h1\n"), None, "steps.hold"),
        (text("h1"), {"id": "${body}"}, "steps.hold.id"),
        (xml("<hold><id>h1</id></hold>"), None, "steps.hold.hold.id"),
        (xml('<hold id="h1"/>'), "body.hold", 'steps.hold."@id"'),
        (Reply(201, {"x-id": "h1"}), 'not_null(body.id, headers."x-id")', "steps.hold"),
    ],
)
def test_an_undo_names_what_the_answer_gave(answer, output, path):
    saga = Saga(step("hold", {"output": output}, {"post": f"/undo/${{{path}}}"}), step("pay"))
    saga.answer(answer, REFUSED)
    assert saga.call().request.url.endswith("/undo/h1")


@pytest.mark.parametrize("output", [None, {"payment": "${body.payment}"}])
@pytest.mark.parametrize(
    "answer", [text('{"payment": "requ'), xml("<quote><payment>required</payment></quote>"), Reply(201)]
)
def test_a_condition_that_was_written_for_json_does_not_skip_its_step(answer, output):
    quote = step("quote", {"output": output}, {"post": "/undo"})
    saga = Saga(quote, step("pay", when="steps.quote.payment == 'required'")).answer(answer)
    assert (saga.rest(), saga.cause.kind) == ("needs_review", "missing_value")


def test_nor_does_it_when_a_callback_confirms_a_pending_answer_in_text():
    saga = Saga(step("quote"), step("pay", when="steps.quote.payment == 'required'")).answer(
        text("queued", 202)
    )
    saga.call_back("quote", done=True)
    assert (saga.rest(), saga.cause.kind) == ("needs_review", "missing_value")


def test_a_204_still_leaves_nothing():
    quote = step("quote", undo={"post": "/undo"})
    saga = Saga(quote, step("pay", when="steps.quote.payment == null")).answer(Reply(204), OK)
    assert saga.rest() == "completed"


def test_an_xml_output_is_read_alike_before_and_after_it_is_stored():
    kept = Answer(xml("<r><p><id>1</id></p></r>"), {}).kept()
    before, after = (
        evaluate("input.r.p[0]", {"input": each}) for each in (kept, json.loads(json.dumps(kept)))
    )
    assert before == after
