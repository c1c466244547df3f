import json
import time
from urllib.parse import quote, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.redaction import MASK, Redactor
from ledger.rules.events import Payload

EMAIL = "Zoë+shop@example.com"
CARD = "4242424242424242"


@pytest.fixture
def redactor():
    return Redactor(["Email", "payment.card", "cvc"], sources=[{"email": EMAIL, "card": CARD, "cvc": 123}])


def test_a_name_is_masked_at_any_depth_and_in_any_letter_case(redactor):
    value = {"people": [{"EMAIL": "other", "n": 1}], "Card": {"last4": "9999"}, "a[email]": None, "ok": True}
    masked = {"people": [{"EMAIL": MASK, "n": 1}], "Card": MASK, "a[email]": MASK, "ok": True}
    assert redactor.value(value) == masked


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        (f"Rang {EMAIL.upper()} twice", "Rang # twice"),
        (f"/users/{quote(EMAIL, safe='')}/orders", "/users/#/orders"),
        (f"/users/{quote(EMAIL, safe='@')}/orders", "/users/#/orders"),
        (f"next={quote(quote(f'/u/{EMAIL}'), safe='')}", "next=%2Fu%2F#"),
        (f"{CARD}-charge", "#-charge"),
        ("card 4242 4242 4242 4242, code 123.", "card #, code #."),
        ("ORD-123 and 1234 and 0.123", "ORD-123 and 1234 and 0.123"),
        ("/pay?amount=5&Card%5Bnumber%5D=5555&x=1", "/pay?amount=5&Card%5Bnumber%5D=#&x=1"),
        ("a=1; email=new@example.org; b=2", "a=1; email=#; b=2"),
        ('5" disk {"email" : "new", "n": 1}', '5" disk {"email" : #, "n": 1}'),
        ("{'card': {'a': [1, '}']}, 'n': 7}", "{'card': #, 'n': 7}"),
        ('{"n": 7, "card": {"number": "5555', '{"n": 7, "card": #'),
        (
            "<s:Card kind='x'><n>5555</n></s:Card><card/><b>1</b>",
            "<s:Card kind='x'>#</s:Card><card/><b>1</b>",
        ),
        ("İİİ " + CARD + " stays", "İİİ # stays"),
        ("50% of C:\\new, a+b%20c", "50% of C:\\new, a+b%20c"),
    ],
)
def test_text_loses_what_is_redacted_and_nothing_else(redactor, text, masked):
    assert redactor.text(text) == masked.replace("#", MASK)


def test_a_value_first_seen_in_a_payload_is_masked_all_through_it(redactor):
    body = {"email": "new@example.org", "log": "mailed NEW@example.org", "new@example.org": 1}
    shown = redactor.payload(
        Payload({"headers": {"location": "/u/new%40example.org"}}, json.dumps(body).encode())
    )
    assert shown == {
        "headers": {"location": f"/u/{MASK}"},
        "body": {"email": MASK, "log": f"mailed {MASK}", MASK: 1},
    }


def test_masked_keys_stay_apart_and_numbers_are_masked_too(redactor):
    assert redactor.value({EMAIL: int(CARD), CARD: 2}) == {MASK: MASK, f"{MASK} 2": 2}


WRAPPERS = [
    lambda inner: json.dumps({"data": inner}),
    lambda inner: "/hook?" + urlencode({"state": inner}),
    lambda inner: f"The provider said: {inner}",
]


@settings(max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(WRAPPERS), max_size=8), st.sampled_from(["email", "EMAIL"]))
def test_a_field_is_masked_however_it_is_wrapped(wrappers, name):
    text = json.dumps({name: "marker77"})
    for wrap in wrappers:
        text = wrap(text)
    assert "marker77" not in Redactor(["email"]).text(text)


@pytest.mark.parametrize(
    "body",
    ['{"amount": 0.12345678901234567890}', '{"a": 1, "a": 2}', '{"a": NaN}', "null", '"x"', '["\\ud800"]'],
)
def test_a_body_that_a_value_would_misreport_is_shown_as_it_came(redactor, body):
    assert redactor.payload(Payload(body=body.encode())) == {"body": body}


def test_such_a_body_is_still_masked(redactor):
    shown = redactor.payload(Payload(body=b'{"sum": 1e999, "email": "new\\u0040x.org", "to": "new@x.org"}'))
    assert shown == {"body": f'{{"sum": 1e999, "email": {MASK}, "to": "{MASK}"}}'}


def test_bytes_that_are_not_text_are_neither_lost_nor_a_way_round(redactor):
    assert Redactor().payload(Payload(body=b"caf\xe9")) == {"body": "caf\\xe9"}
    shown = redactor.payload(Payload(body=CARD.encode("utf-16")))
    assert shown == {"body": f"{MASK} 34 bytes that are not text"}


def test_a_callback_signature_is_masked_for_everyone():
    name = f"{'a' * 32}.charge.do.1"
    assert Redactor().text(f"/callbacks/{name}.{'b' * 32}") == f"/callbacks/{name}.{MASK}"


@pytest.mark.parametrize("unit", ['"email":[', '\\"', "<email ", "<email>", "%41", "a", "a=", "'", "email="])
def test_awkward_text_takes_linear_time(redactor, unit):
    began = time.process_time()
    redactor.text(unit * (200_000 // len(unit)))
    assert time.process_time() - began < 2  # Its square would take minutes.


def test_many_values_take_linear_time():
    people = [{"email": f"p{n}@example.com", "said": f"I am p{n}@example.com"} for n in range(10_000)]
    began = time.process_time()
    masked = Redactor(["email"], sources=[people]).value(people)
    assert time.process_time() - began < 4
    assert masked == [{"email": MASK, "said": f"I am {MASK}"}] * 10_000
