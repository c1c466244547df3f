"""Counts the rows that PostgreSQL reads, which unlike time does not depend on the machine."""

from datetime import timedelta

from django.db import connection

from ledger import clock
from ledger.filters import AuditFilter, RunFilter
from ledger.models import Run

RUNS = 20_000

# The worst case for a walk from the newest: each kind of run is either everywhere, or only among the oldest.
HISTORY = """
    INSERT INTO ledger_run (id, workflow_id, policy_id, key, input_digest, traceparent, state, progress,
        output_json, case_version, seq, head, held_by, created_at, attended)
    SELECT (lpad(to_hex(n), 12, '0') || '70008000000000000000')::uuid,
        CASE WHEN n <= {tenth} THEN 'booking' ELSE 'order' END,
        CASE WHEN n <= {tenth} THEN '{booking}' ELSE '{order}' END::uuid, 'K' || n, '', '',
        CASE WHEN n <= 3 THEN 'accepted' WHEN n <= {tenth} THEN 'compensated' ELSE 'completed' END,
        '{{}}', 'null', 0, 1, '', '', to_timestamp(n / 1000.0), n <= {tenth}
    FROM generate_series(1, {runs}) n;
    INSERT INTO ledger_step (run_id, name, position, participant, state, resource, record)
    SELECT id, 'only', 0, CASE workflow_id WHEN 'order' THEN 'carrier' ELSE '{host}' END,
        CASE state WHEN 'accepted' THEN 'waived' WHEN 'compensated' THEN state ELSE 'done' END, '', ''
    FROM ledger_run;
    INSERT INTO access_auditentry
        (at, actor, token, kind, target, run_id, data, reason, salt, reason_digest, hash)
    SELECT created_at, CASE WHEN attended THEN 'operator' ELSE 'service' END, '',
        CASE WHEN attended THEN 'case.claim' ELSE 'run.start' END, '', id, '{{}}', '', '', '', ''
    FROM ledger_run;
    ANALYZE ledger_run, ledger_step, access_auditentry;
"""


def rows_read():
    with connection.cursor() as cursor:
        cursor.execute("SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) FROM pg_stat_xact_user_tables")
        return cursor.fetchone()[0]


def test_a_page_reads_few_rows_whether_its_matches_are_common_old_or_absent(shop):
    order, booking = shop.publish("order"), shop.publish("booking")
    host = min(set(booking.spec.participants) - set(order.spec.participants))
    history = HISTORY.format(runs=RUNS, tenth=RUNS // 10, order=order.id, booking=booking.id, host=host)
    with connection.cursor() as cursor:
        for statement in history.split(";")[:-1]:
            cursor.execute(statement)
    middle = Run.objects.get(workflow="order", key=f"K{RUNS // 2}")
    periods = [{"until": middle.created_at}, {"since": clock.now() + timedelta(days=1)}]
    choices = {
        RunFilter: {
            "workflow": ["order", "booking", "none"],
            "version": [1, 2],
            "key": ["K1"],
            "state": ["completed", "compensated", "accepted", "under_way"],
            "step_state": ["done", "compensated", "waived", "unknown", "requested"],
            "participant": ["carrier", host],
            "attended": [True, False],
        },
        AuditFilter: {
            "actor": ["service", "operator", "nobody"],
            "kind": ["run.start", "case.claim", "denied"],
            "run": [middle.id],
        },
    }
    costly = []
    for schema, fields in choices.items():
        for given in [{}, *periods, *({name: value} for name in fields for value in fields[name])]:
            cursor = ""
            for _ in range(9):  # By then PostgreSQL may have changed to a plan that ignores the values.
                before = rows_read()
                cursor = schema(**given).page(cursor=cursor, limit=20).next or ""
                if (read := rows_read() - before) > 200:
                    costly.append((given, read))
                    break
    assert costly == []
