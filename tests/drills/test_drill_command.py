import json
import signal
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from ledger.access.models import AuditEntry
from sagaops.demo import POLICIES


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs it on a policy given as plain data, and gives its exit status and all that it said."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)

    def run(policy, *flags, sample=None):
        (tmp_path / "policy.json").write_text(json.dumps(policy))
        if sample is not None:
            (tmp_path / "input.json").write_text(sample)
            flags += ("--input", tmp_path / "input.json")
        said = StringIO()
        try:
            call_command("drill", tmp_path / "policy.json", *flags, stdout=said)
        except CommandError as error:
            return error.returncode, f"{said.getvalue()}{error}"
        return 0, said.getvalue()

    return run


def test_a_simulated_drill_needs_no_database_and_says_that_it_is_simulated(fresh_install):
    done = fresh_install.run("drill", POLICIES / "order.yaml")
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith("Simulated: 12 passed, 0 failed, 3 not applicable, 0 pending.\n")
    assert not fresh_install.cluster.folder.exists()


def test_a_failed_cell_is_exit_1(command, world):
    policy = world.policy("order")
    policy["steps"][0]["undo"]["delete"] = "/reservations/latest"
    status, said = command(policy)
    assert (status, "1 failed" in said, world.requests()) == (1, True, [])


def test_real_calls_need_the_flag_and_an_input_that_can_start_a_run(command, world, db):
    policy = world.policy("order")
    assert command(policy, "--real") == command(policy, sample="{}") == (2, "--real and --input go together.")
    status, said = command(policy, "--real", sample='{"order_id": "A"}')
    assert (status, "input.sku" in said) == (2, True)
    assert command(policy, "--real", sample="{")[0] == 2
    assert "policy.json:1:" in command({"workflow": "order"})[1]
    assert world.requests() == []


def test_a_real_drill_is_audited_and_lists_what_it_left(command, world, db):
    world.always("release").refuse()
    policy = world.policy("order") | {"output": None}
    del policy["steps"][1:]

    status, said = command(policy, "--real", sample="\ufeff" + json.dumps(world.input("order", "A")))

    assert (status, "Real: 2 passed, 2 failed" in said) == (1, True)
    standing = [effect for effect in world.books.effects() if effect.stands]
    assert len(standing) == said.count("Its undo failed.") == 5
    assert all(f"{effect.ref}: reserve {effect.id} at stock" in said for effect in standing)
    assert standing[0].ref.startswith(AuditEntry.objects.get(kind="drill.real").data["runs"])
