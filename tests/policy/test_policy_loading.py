import json
import re
from copy import deepcopy
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.policy import durations, schema
from ledger.policy.check import check
from ledger.policy.load import PolicyError, load, parse, to_document
from ledger.policy.section import sections_in
from ledger.policy.source import read
from tests.policy.samples import CLEAN, json_values, places, put, seeded, spoiled

REFERENCE = (Path(__file__).parents[2] / "docs/reference/policy.md").read_text()
EXAMPLES = re.findall(r"```yaml\n(.*?)```", REFERENCE, re.DOTALL)
DOCUMENTS = [read(example).value for example in EXAMPLES]


def body_value(written):
    return load(spoiled("zebra: 1", f"zebra: {written}")).steps[1].do.body["zebra"]


@pytest.mark.parametrize("example", EXAMPLES)
def test_each_example_in_the_reference_loads_and_survives_being_stored(example):
    policy = load(example)
    stored = json.dumps(to_document(policy))
    assert parse(json.loads(stored)) == policy
    assert json.dumps(to_document(parse(json.loads(stored)))) == stored
    assert load(stored) == policy


def test_the_reference_names_every_key():
    sections = sections_in(schema.Policy)
    assert {
        key for section in sections for key in section.model_fields if f"`{key}`" not in REFERENCE
    } == set()


def test_a_stored_policy_keeps_its_key_order_and_gains_no_defaults():
    do = to_document(load(CLEAN))["steps"][1]["do"]
    assert list(do["body"]) == ["zebra", "amount"]
    assert set(do) == {"post", "body", "retries", "lookup"}


@pytest.mark.parametrize(
    "written",
    [
        b"\xef\xbb\xbf" + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  \n\n"),
        f"---\n{CLEAN}...\n",
        "\t" + json.dumps(read(CLEAN).value, indent="\t"),
        spoiled("post: /charges", "POST: /charges"),
        spoiled("30s", "30 s"),
        spoiled("5m", "5 min"),
        spoiled("2d", "1 Day 24 hours"),
        spoiled("on_unknown: resend", "on_unknown: [Resend]"),
        spoiled("retries: 1", 'retries: "1"'),
        spoiled("body.state == 'captured'", "${ body.state == 'captured' }"),
        spoiled("workflow: order", "workflow: order\ndescription:\nreview:"),
        spoiled("do: {post", "do: {<<: &safe {on_unknown: resend}, post").replace(
            "on_unknown: resend\n", "<<: *safe\n"
        ),
    ],
)
def test_a_policy_as_people_save_it_reads_the_same(written):
    assert load(written) == load(CLEAN)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("2026-01-02", "2026-01-02"),
        ("no", "no"),
        ("12:30", "12:30"),
        ("1_000", "1_000"),
        ("19.99", Decimal("19.99")),
        ("1" + "0" * 40, 10**40),
        ("'007'", "007"),
        (r'"\ud83d\ude00"', "\U0001f600"),
        ("null", None),
    ],
)
def test_a_value_is_read_as_it_is_written(written, value):
    assert body_value(written) == value


@pytest.mark.parametrize("written", ["1e999", ".nan", "007", "0x1F", "+4412345", r'"\0"'])
def test_a_value_that_would_be_changed_is_refused(written):
    with pytest.raises(PolicyError, match=r"line 27, steps\[1\].do.body.zebra"):
        body_value(written)


def test_json_keeps_the_characters_that_yaml_would_fold():
    document = read(CLEAN).value | {"description": "a\x85 b\u2028 c"}
    assert load(json.dumps(document, ensure_ascii=False)).description == "a\x85 b\u2028 c"


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("written", "words"),
    [
        (BOMB, "aliases written out"),
        ("a: &a " + "x" * 100_000 + "\nb: [" + "*a," * 20 + "]", "aliases written out"),
        ("a: &a [*a]", "no finished anchor"),
        ("[" * 500_000, "64 levels"),
        ("#" * 1_100_000, "larger than 1 MB"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("", "empty"),
        ("[]", "not a policy"),
        (f"{CLEAN}---\n{CLEAN}", "second document"),
        ("a: !!python/object:os.system x", "tags"),
        ("a:\n\tb: 1", "not tabs"),
        (f"```yaml\n{CLEAN}```", "Remove the ```"),
        (CLEAN.replace("workflow: ", "workflow:\xa0"), "no-break space"),
        ('{\n  // Orders.\n  "workflow": "a"\n}', "starts with #"),
        ("a: {b: ${input.b}}", "in quotes"),
        ('{"workflow": "a", "steps": [' + "{}," * 200 + "{}]}", "more than 200"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_a_policy_is_refused_with_the_cause(written, words):
    with pytest.raises(PolicyError, match=words):
        load(written)


def test_a_policys_on_failure_is_the_default_of_its_steps():
    source = spoiled("steps:", "on_failure: review\nsteps:").replace(
        "name: charge", "name: charge\n    on_failure: compensate"
    )
    policy = load(source)
    assert [step.on_failure for step in policy.steps] == ["review", "compensate"]
    assert parse(to_document(policy)) == policy


@pytest.mark.parametrize(
    ("written", "calls", "seconds"), [("10/s", 10, 1), ("600 per min", 600, 60), ("5/10s", 5, 10)]
)
def test_a_rate_is_calls_per_time(written, calls, seconds):
    rate = load(spoiled("timeout: 30s", f"rate: {written}")).participants["payments"].rate
    assert (rate.calls, rate.per) == (calls, timedelta(seconds=seconds))


@pytest.mark.parametrize(
    ("written", "statuses"), [("503", [503]), ("429, 503", [429, 503]), ("[5xx]", [*range(500, 600)])]
)
def test_statuses_are_listed_in_any_usual_way(written, statuses):
    policy = load(spoiled("timeout: 30s", f"answers:\n      busy: {written}"))
    assert policy.participants["payments"].answers.busy == statuses


@pytest.mark.parametrize(
    ("seconds", "words"),
    [
        (0, "0 s"),
        (0.5, "500 ms"),
        (1.5, "1.5 s"),
        (10, "10 s"),
        (90, "1 min 30 s"),
        (7205, "2 h"),
        (90_000, "1 d 1 h"),
    ],
)
def test_a_duration_is_put_in_plain_words(seconds, words):
    assert durations.humanize(timedelta(seconds=seconds)) == words


def assert_answered(report):
    assert (report.policy is None) == bool(report.errors)
    assert all(problem.line >= 1 and problem.message and problem.hint for problem in report.errors)


@seeded
@given(
    st.integers(0, len(CLEAN)),
    st.integers(0, 12),
    st.text(st.sampled_from("{}[]:,-&*!|>'\"`$#%?\\\t\n a0") | st.characters(), max_size=5),
)
def test_a_damaged_file_gets_a_report_and_never_a_crash(start, length, damage):
    assert_answered(check(CLEAN[:start] + damage + CLEAN[start + length :]))


@seeded
@given(st.sampled_from([(each, place) for each in DOCUMENTS for place in places(each)]), json_values)
def test_any_value_in_any_place_gets_a_report_and_never_a_crash(where, value):
    document = deepcopy(where[0])
    put(document, where[1], value)
    assert_answered(check(json.dumps(document), env={}, actions={}))
