"""From the released version to this one, with a long history and sagas under way."""

import subprocess
import sys
import time
from collections import Counter

from tests.bench import saga
from tests.bench.rig import rig_in
from tests.bench.scale import SIZES
from tests.fixtures.stack import MANAGE, wait_until

RELEASED = "fd8a15b1c971dacd3048dd31a8d714b1360a387d"  # 0.1.0
UNDER_WAY = 5000
# The release builds the history itself, with the benchmark that it had.
BUILD = """
import pathlib, sys
from tests.bench import rig, scale
with rig.rig_in(pathlib.Path(sys.argv[1])) as installation:
    scale.grow(installation, int(sys.argv[2]))
"""
# A rewrite of the table gives it a new file, and a change to a row gives that a new `xmin` or place.
JOURNAL = """
    SELECT ARRAY[pg_relation_filenode('ledger_entry')::int8, count(*), sum(hashtext(concat(xmin, ctid)))]
    FROM ledger_entry
"""


def upgrade(empty, size=SIZES[-1]):
    checkout, folder = empty.stack.folder / "released", empty.stack.folder / "installation"
    _export(checkout)
    building = empty.stack.env | {"PYTHONPATH": str(checkout)}
    subprocess.run([sys.executable, "-c", BUILD, folder, str(size)], cwd=checkout, env=building, check=True)

    with rig_in(folder, checkout) as rig:
        stack, calls = rig.stack, Counter()
        rig.publish("live", 200)
        rig.submit("live", UNDER_WAY)
        wait_until(lambda: calls.update(rig.calls_received()) or calls["ship"] > UNDER_WAY / 5)
        stack.stop("up")
        unfinished = rig.ask(
            "SELECT count(*) FROM ledger_run WHERE workflow_id = 'live' AND ended_at IS NULL"
        )
        journal = rig.ask(JOURNAL)
        yield f"{size:,} runs with {journal[1]:,} entries; {unfinished:,} sagas are under way"

        stack.program, stack.env["PYTHONPATH"], began = MANAGE, str(MANAGE.parent), time.monotonic()
        migrated = stack.run("migrate", seconds=3600)
        assert migrated.returncode == 0, migrated.stderr
        yield f"  migrate: {time.monotonic() - began:.0f} s"
        assert rig.ask(JOURNAL) == journal, "The journal was written to."

        began = time.monotonic()
        stack.up()
        rig.wait_until_idle("live")
        assert calls + Counter(rig.calls_received()) == saga.expected_calls(UNDER_WAY)
        yield f"  those sagas end {time.monotonic() - began:.0f} s after `up`, each call made once"


def _export(checkout):
    checkout.mkdir()
    archive = subprocess.run(["git", "archive", RELEASED], cwd=MANAGE.parent, capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", checkout], input=archive.stdout, check=True)
