"""Build a long history quickly: run each kind of saga once for real, then copy it under new keys and times.

Every copy has its own ids, payloads, digests and hash chain, so `sagaops verify` accepts the result.

    python -m tests.bench.history FIRST LAST     copies for those places, where 0 is now and 10,000 a day ago
"""

import json
import os
import sys
from datetime import datetime, timedelta
from multiprocessing import get_context
from types import SimpleNamespace

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "sagaops.settings"
django.setup()

from django.db import connection, transaction  # noqa: E402

from ledger import chain, clock  # noqa: E402
from ledger.commands.starting import Order  # noqa: E402
from ledger.models import Entry, OperationKey, Run, SearchTerm, Step  # noqa: E402
from review.models import Case  # noqa: E402
from tests.bench.originals import key_for, original_for  # noqa: E402

APART = timedelta(days=1) / 10_000
CHUNK = 2000
TABLES = (Run, Entry, Step, SearchTerm, OperationKey, Case)


def columns(model):
    serial = model in (Entry, Step)
    return [field.attname for field in model._meta.concrete_fields if not (serial and field.attname == "id")]


class Original:
    def __init__(self, run):
        self.run = run
        self.rows = {
            model: list(model.objects.filter(run=run).values(*columns(model))) for model in TABLES[2:]
        }
        self.rows[Run] = list(Run.objects.filter(id=run.id).values(*columns(Run)))
        self.rows[Entry] = list(run.journal.order_by("seq").values(*columns(Entry)))
        for entry in self.rows[Entry]:
            entry["data"] = json.dumps(entry["data"])
            entry["sealed"] = entry["sealed"] and entry["sealed"].decode("latin-1")

    def copy(self, place, now):
        """Rows by table."""
        key, created_at = key_for(place), now - (place + 1) * APART
        shift, run_id = created_at - self.run.created_at, clock.id_at(created_at)
        case_ids = {case["id"]: clock.id_at(case["opened_at"] + shift) for case in self.rows[Case]}
        ids = {self.run.id: run_id, **case_ids}
        words = {self.run.key: key, self.run.key.lower(): key.lower()}
        words |= {str(old): str(new) for old, new in case_ids.items()}

        def moved(value):
            if isinstance(value, str):
                for old, new in words.items():
                    value = value.replace(old, new)
                return value.replace("R-", f"R-{place}-")
            if isinstance(value, datetime):
                return value + shift
            return ids.get(value, value)

        rows = {
            model: [{name: moved(value) for name, value in row.items()} for row in self.rows[model]]
            for model in TABLES
        }
        head = b""
        for entry, original in zip(rows[Entry], self.rows[Entry], strict=True):
            if entry["sealed"]:
                entry["sealed"] = os.urandom(chain.SALT_BYTES) + moved(
                    original["sealed"][chain.SALT_BYTES :]
                ).encode("latin-1")
                entry["digest"] = chain.digest(entry["sealed"])
            link = SimpleNamespace(**entry | {"data": json.loads(entry["data"])})
            entry["hash"] = head = chain.hash_after(head, link)
        input = json.loads(chain.unseal(rows[Entry][0]["sealed"]).body)
        rows[Run][0] |= {"head": head, "input_digest": Order(self.run.workflow_id, key, input).digest()}
        steps = {step["name"]: step for step in rows[Step]}
        for row in rows[OperationKey]:
            step = steps[row["step"]]
            sent = json.loads(step["record"])["do" if row["operation"] == "do" else "reverse"]["key"]
            row |= OperationKey.identity(step["participant"], sent)
        return rows


def load(places):
    now = Run.objects.get(workflow="orders", key="ORIGINAL-COMPLETED").created_at
    originals = {}
    rows = {model: [] for model in TABLES}
    for place in places:
        name = original_for(place)
        if name not in originals:
            originals[name] = Original(Run.objects.get(workflow=name[0], key=name[1]))
        for model, copied in originals[name].copy(place, now).items():
            rows[model] += copied
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL synchronous_commit = off")
        for model in TABLES:
            with cursor.copy(f"COPY {model._meta.db_table} ({', '.join(columns(model))}) FROM STDIN") as copy:
                for row in rows[model]:
                    copy.write_row(tuple(row.values()))


if __name__ == "__main__":
    first, last = map(int, sys.argv[1:])
    oldest_first = range(last - 1, first - 1, -1)
    with get_context("spawn").Pool(2) as pool:
        pool.map(
            load, [oldest_first[at : at + CHUNK] for at in range(0, len(oldest_first), CHUNK)], chunksize=1
        )
