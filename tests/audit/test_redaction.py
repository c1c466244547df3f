import html
import json
import re
import unicodedata
from itertools import product
from urllib.parse import quote, urlencode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.redaction import MASK, Redactor, fields, layers, values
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
        (
            "<soap-env:email>new</soap-env:email><a.b:CARD>5</a.b:card >x",
            "<soap-env:email>#</soap-env:email><a.b:CARD>#</a.b:card >x",
        ),
        ("<card><cardType>a</cardType><card>b</card><n>5555</n></card>x", "<card>#</card>x"),
        ("<email><![CDATA[</email> new1@x.org]]></email>x", "<email>#</email>x"),
        ("<email><![CDATA[new1@x.org]]></email> new1@x.org", "<email>#</email> #"),
        ('<card number="5555 66" /> <a email = "new"/> 5555 66', '<card number="#" /> <a email = #/> #'),
        ("&lt;email&gt;new&lt;/email&gt; &amp; so", "&lt;email&gt;#&lt;/email&gt; &amp; so"),
        ("{&quot;email&quot;: &quot;new&quot;}", "{&quot;email&quot;: #}"),
        ('{"user[email]": "a", "c.\\u0065mail": "b", "n', '{"user[email]": #, "c.\\u0065mail": #, "n'),
        (
            '<input value="a" name="email"><field name="card">b</field>',
            '<input value="#" name="email"><field name="card">#</field>',
        ),
        ('form-data; name="email"\r\n\r\nnew\r\n--x', 'form-data; name="email"\r\n\r\n#\r\n--x'),
        ("İİİ " + CARD + " stays", "İİİ # stays"),
        ("50% of C:\\new, a+b%20c", "50% of C:\\new, a+b%20c"),
    ],
)
def test_text_loses_what_is_redacted_and_nothing_else(redactor, text, masked):
    assert redactor.text(text) == masked.replace("#", MASK)


@pytest.mark.parametrize(
    "spelling",
    [
        "Zo&euml;+shop&commat;example.com",
        "Zo&#235;&#x2B;shop&#064;example.com",
        "Zo&amp;euml;+shop@example.com",
        "Zo%EB%2Bshop%40example.com",
        "Zo%C3%AB+shop%40example.com",
        "Zo\\xeb+shop@example.com",
        "Zo\\xc3\\xab+shop@example.com",
        "ZO\\u00CB\\u002Bshop@example.com",
        EMAIL.encode().decode("latin-1"),
        EMAIL.upper().encode().decode("latin-1"),
        EMAIL.upper().encode().decode("cp1252"),
        unicodedata.normalize("NFD", EMAIL),
    ],
)
def test_a_value_is_masked_however_it_is_spelt(redactor, spelling):
    assert redactor.text(f"<p>to {spelling} é</p>") == f"<p>to {MASK} é</p>"


@pytest.mark.parametrize(
    ("name", "charset", "content_type", "opening"),
    [
        ("Zoë Müller", "latin-1", "text/plain", ""),
        ("Šárka Nová", "cp1252", "text/html; charset=ISO-8859-1", ""),
        ("Зоя Петрова", "cp1251", 'text/html; charset="windows-1251"', ""),
        ("山田太郎", "shift_jis", "text/xml", '<?xml version="1.0" encoding="Shift_JIS"?>'),
        ("Zoë Müller", "latin-1", "text/plain; charset=utf-8", ""),
        ("Zoë Müller", "latin-1", "text/plain; charset=hex", ""),
    ],
)
def test_a_body_is_masked_in_its_own_character_set(name, charset, content_type, opening):
    payload = Payload({"headers": {"content-type": content_type}}, f"{opening}No {name}.".encode(charset))
    assert Redactor(["name"], sources=[{"name": name}]).payload(payload)["body"] == f"{opening}No {MASK}."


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
    lambda inner: f"<detail>{html.escape(inner)}</detail>",
    lambda inner: repr({"error": inner}),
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
    ['{"amount": 1e999}', '{"a": 1, "a": 2}', '{"a": NaN}', "null", '"x"', '["\\ud800"]'],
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


AWKWARD = [
    '"email":[',
    '\\"',
    "<email ",
    "<email>",
    "%41",
    "a",
    "a=",
    "'",
    "email=",
    "&amp;",
    "&#1",
    "Ã©",
    "\\",
]
AWKWARD += [
    "<![CDATA[",
    "<email><![CDATA[",
    '<a name="email">',
    'name="email"',
    '" ',
    "a ",
    "<email a='",
    "<a",
]


# At these sizes, work that grew with the square of the text would outlast any test's time limit.


@pytest.mark.parametrize("unit", AWKWARD)
def test_a_value_is_masked_after_much_awkward_text(unit):
    redactor = Redactor(["email"], sources=[{"email": "p1@example.com"}])
    masked = redactor.text(unit * (200_000 // len(unit)) + "email p1@example.com")
    assert MASK in masked
    assert "p1@" not in masked


def test_a_long_value_that_begins_like_a_short_one_is_masked():
    redactor = Redactor(["email"], sources=[{"email": ["a" * 6, "a" * 100_000 + "b"]}])
    assert redactor.text("a" * 300_000) == MASK


def test_many_values_are_masked():
    people = [{"email": f"p{n}@example.com", "said": f"I am p{n}@example.com"} for n in range(10_000)]
    masked = Redactor(["email"], sources=[people]).value(people)
    assert masked == [{"email": MASK, "said": f"I am {MASK}"}] * 10_000


def test_possessive_groups_match_what_plain_ones_do_on_this_python():
    everything = [each for module in (fields, layers, values) for each in vars(module).values()]
    patterns = [each for each in everything if isinstance(getattr(each, "pattern", None), str)]
    assert not any("(?>" in each.pattern for each in patterns)
    possessive = [each for each in patterns if re.search(r"\)[*+]\+", each.pattern)]
    assert possessive
    texts = ["".join(letters) for length in range(6) for letters in product("\"'\\a\n", repeat=length)]
    for pattern in possessive:
        plain = re.compile(re.sub(r"(\)[*+])\+", r"\1", pattern.pattern), pattern.flags)
        assert [text for text in texts if pattern.findall(text) != plain.findall(text)] == []
