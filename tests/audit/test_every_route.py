"""Each address is tried in every role, against the table of routes. One that is not in it fails."""

import io
import json
from itertools import product

from django.core.management import call_command, get_commands

from ledger.access.audit import Actor
from ledger.access.models import AuditEntry
from sagaops.cli import OUR_PACKAGES
from tests.audit.routes import ANYONE, PREVIEW, READS, SIGNED, allowed, routes, split, writes
from tests.audit.scene import attempt, undone
from tests.fixtures.people import PASSWORD


def test_each_role_reads_only_what_the_table_says_and_reading_changes_nothing(scene):
    faults = []
    for letters, paths in READS.items():
        for path, role in product(paths.split(), allowed(ANYONE)):
            got = attempt(scene, role, "GET", scene.address(path), briefly=role not in allowed(letters))
            if got.admitted != (role in allowed(letters)) or got.wrote or got.status in (404, 405, 500):
                faults.append((role, path, got))
            elif role and not got.admitted and got.kinds != {"denied"}:
                faults.append((role, path, "the refusal was not audited"))
    assert faults == []


def test_every_route_is_in_the_table(scene):
    table, (paths, operations) = writes(scene), routes()
    read = {path for group in READS.values() for path in group.split()}
    changes = {split(name) for name in table}
    assert paths == read | {path for _, path in changes} | SIGNED
    assert operations <= changes | {("GET", path) for path in read}

    faults = []
    for path in read - {path for method, path in changes if method == "POST"}:
        got = attempt(scene, "admin", "POST", scene.address(path), {}, briefly=True)
        if got.wrote or (got.status != 405 and not path.startswith(("/api/v1/docs", "/api/v1/openapi"))):
            faults.append((path, "takes a POST", got))
    assert faults == []
    assert {name for name, row in table.items() if "u" in row[0]} == {"/account"}


def test_each_change_needs_its_role_and_is_audited(scene):
    table, faults = writes(scene), []
    for (name, (letters, kind, data, *given)), role in product(table.items(), allowed(ANYONE)):
        method, path = split(name)
        if letters == ANYONE and bool(role) == (path == "/login"):
            continue  # Signing in is for someone who is not, and signing out for someone who is.
        got = attempt(
            scene, role, method, scene.address(path, *given), data, briefly=role not in allowed(letters)
        )
        if role not in allowed(letters):
            sound = not got.admitted and not got.wrote and got.kinds == ({"denied"} if role else set())
        elif kind is PREVIEW:
            sound = got.wrote == {"review_bulkjob", "review_bulkitem"}
        else:
            sound = got.status < 400 and (kind in got.kinds if kind else not got.wrote)
        if not sound:
            faults.append((role, name, got))
    assert not faults, "\n".join(map(str, faults))


def test_every_command_that_changes_something_is_audited(settled, world, tmp_path, monkeypatch):
    monkeypatch.setenv("SAGAOPS_PASSWORD", PASSWORD)
    policy, sample = tmp_path / "policy.json", tmp_path / "input.json"
    one_step = world.policy("order") | {"output": {}}
    policy.write_text(json.dumps(one_step | {"steps": one_step["steps"][:1]}))
    sample.write_text(json.dumps(world.input("order", "${run.key}")))
    commands = [
        ("user.add", "adduser", "new", "--role=auditor"),
        ("user.vouch", "vouch", "operator"),
        ("policy.publish", "policy", "publish", policy),
        ("run.erase", "erase", "order", "ORD-7", "--reason=Asked."),
        ("ledger.restore", "restored"),
        ("verify", "verify"),
        ("drill.real", "drill", policy, "--real", "--input", sample),
    ]
    processes = {"up", "demo", "web", "worker", "scheduler"}
    ours = {name for name, app in get_commands().items() if app.partition(".")[0] in OUR_PACKAGES}
    # `moved` changes only a ledger that is in doubt, and is tested with the copies that make one.
    assert ours == processes | {"moved"} | {command[1] for command in commands}
    for kind, *command in commands:
        with undone():
            before = AuditEntry.objects.latest("id").id
            call_command(*command, stdout=io.StringIO(), stderr=io.StringIO())
            assert AuditEntry.objects.filter(id__gt=before, kind=kind, actor=Actor.shell().name).exists(), (
                command
            )
