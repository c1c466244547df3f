"""Hostile values, followed from the API or a callback through the ledger and onto the wire."""

import json
import os
from itertools import count
from urllib.parse import parse_qsl, unquote, urlsplit

from hypothesis import given, settings
from hypothesis import strategies as st

from ledger.access.audit import Actor
from ledger.models import Run
from review.integrity.verifying import Verifier
from review.models import Case
from tests.fixtures.people import api_as
from tests.policy.samples import json_values

seeded = settings(
    max_examples=4 * int(os.environ.get("FUZZ_EXAMPLES", 12)), derandomize=True, database=None, deadline=None
)
pieces = st.sampled_from(
    [*"/.%?#&=@:\\ \r\n\0é\ud800", "%2e", "%2F", "${secret.X}", "${input}", "a", "HTTP/1.1"]
)
texts = st.lists(pieces, min_size=1, max_size=5).map("".join) | st.text()


def is_sound(run, operator):
    """Nothing in it broke the engine, and staff can read it."""
    assert operator.get(f"/runs/{run.id}/journal").status_code == 200
    return not Case.objects.filter(run=run, kind="engine_error").exists()


def verifies():
    return not Verifier(None, on_finding=print, on_progress=lambda *_: None).verify(Actor.shell()).alterations


def test_input_reaches_a_participant_as_data_or_not_at_all(transactional_db, shop, world, service, operator):
    call = {
        "post": "/nowhere/${input.text}/end",
        "query": {"q": "${input.text}"},
        "headers": {"Note": "<${input.text}>"},
        "body": "${input}",
    }
    shop.publish(
        {
            "workflow": "echo",
            "search": ["text"],
            "redact": ["anything"],
            "participants": {"stock": {"url": "${env.DEMO_URL}/stock"}},
            "steps": [{"name": "say", "participant": "stock", "do": call, "undo": "none"}],
        }
    )
    caller, staff, keys, header_names = api_as(service), api_as(operator), count(), set()

    @seeded
    @given(texts, json_values)
    def start(text, anything):
        data, before = {"text": text, "anything": anything}, len(world.books.received())
        answer = caller.post("/runs", {"workflow": "echo", "key": f"K-{next(keys)}", "input": data})
        assert answer.status_code in (201, 422)
        if answer.status_code == 422:
            return
        run = shop.after_work(Run.objects.get(id=answer.json()["id"]))
        assert is_sound(run, staff)
        if run.state == "needs_review":
            assert world.books.received()[before:] == []
            return
        (request,) = world.books.received()[before:]
        url = urlsplit(request.path)
        assert [unquote(part) for part in url.path.split("/")] == ["", "stock", "nowhere", text, "end"]
        assert parse_qsl(url.query) == [("q", text)]
        assert (request.headers["note"], json.loads(request.body)) == (f"<{text}>", data)
        header_names.add(frozenset(request.headers))

    start()
    assert len(header_names) == 1
    assert verifies()


def test_no_callback_breaks_the_engine_or_the_journal(transactional_db, shop, world, operator):
    policy = world.policy("capacity")
    policy["steps"][1]["do"] |= {"confirm_within": "1h"}
    del policy["steps"][1]["do"]["lookup"]
    shop.publish(policy)
    world.always("capture").confirm("never")
    staff, keys = api_as(operator), count()

    @seeded
    @given(
        st.sampled_from(["done", "done", "refused"]),
        json_values | st.fixed_dictionaries({"id": texts | json_values}),
    )
    def call_back(outcome, output):
        run = shop.run("capacity", f"K-{next(keys)}")
        address = json.loads(world.received("capture", run.key)[0].body)["notify"]
        assert world.post(address, json.dumps({"outcome": outcome, "output": output})) in (200, 400, 422)
        assert is_sound(shop.after_work(run), staff)

    call_back()
    assert Run.objects.filter(state="completed").exists()
    assert verifies()
