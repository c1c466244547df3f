import io
from contextlib import contextmanager

import pytest
from django.core.management import CommandError, call_command

from ledger.store import changes
from tests.audit.scene import scene
from tests.fixtures.people import signed_in

__all__ = ["scene"]


@pytest.fixture
def settled(shop, world, operator):
    """A run that lost an answer, was attested and resumed by an operator, and completed."""
    world.on("charge").commit_then_drop()
    run = shop.run("order", "ORD-7")
    shop.act(operator, run, "claim")
    found = {"happened": True, "evidence": "Seen in the portal.", "output": {"id": "CH-7"}}
    shop.act(operator, run, "attest", step="charge", **found)
    shop.act(operator, run, "resume")
    run = shop.after_work(run)
    assert run.state == "completed"
    return run


@pytest.fixture
def verify():
    """Runs `sagaops verify`, and gives its exit status and all that it said."""

    def run(*arguments):
        said = io.StringIO()
        try:
            call_command("verify", *arguments, stdout=said)
        except CommandError as error:
            return error.returncode, f"{said.getvalue()}{error}"
        return 0, said.getvalue()

    return run


@pytest.fixture
def download(auditor, tmp_path):
    """Saves what the auditor gets at an address, and gives the file."""

    def save(path, **query):
        response = signed_in(auditor).get(path, query)
        assert response.status_code == 200
        file = tmp_path / f"download-{len(list(tmp_path.iterdir()))}"
        file.write_bytes(response.getvalue())
        return file

    return save


@pytest.fixture
def as_the_release(monkeypatch):
    """In its block the store notes no digests, like release 0.1.0."""

    @contextmanager
    def unnoted():
        with monkeypatch.context() as patch:
            patch.setattr(changes, "_vouch", lambda *arguments, **options: None)
            yield

    return unnoted
