"""Counts the rows that PostgreSQL reads, which unlike time does not depend on the machine."""

from datetime import timedelta
from functools import partial

from django.db import connection

from ledger.models import Run, Workflow
from ledger.queries.filters import AuditFilter, RunFilter
from ledger.runtime import clock
from review.cases.filters import CaseFilter
from review.models import Case
from tests.fixtures.people import add_user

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
CASES = """
    INSERT INTO review_case (id, run_id, state, version, key, kind, summary, operation, resolved_by,
        resolution, workflow, team, participant, step, owner, opened_at, due_at, touched_at, resolved_at,
        currency, amount)
    SELECT gen_random_uuid(), gen_random_uuid(), 'resolved', 1, n, 'unknown', '', '', '', '',
        name, name, name, name, name, at, at, at, at, 'EUR', n
    FROM generate_series(1, 4000) n,
        LATERAL (SELECT CASE WHEN n <= 2000 THEN 'old' ELSE 'new' END AS name, to_timestamp(n) AS at) its
"""


def rows_read():
    with connection.cursor() as cursor:
        cursor.execute("SELECT sum(seq_tup_read + coalesce(idx_tup_fetch, 0)) FROM pg_stat_xact_user_tables")
        return cursor.fetchone()[0]


def most_read(page):
    """By any of nine pages. By then PostgreSQL may have changed to a plan that ignores the values."""
    cursor, read = "", []
    for _ in range(9):
        before = rows_read()
        cursor = page(cursor=cursor).next or ""
        read.append(rows_read() - before)
    return max(read)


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
    pairs = [
        {"workflow": "order", "state": "compensated"},
        {"workflow": "booking", "state": "accepted"},
        {"workflow": "order", "step_state": "compensated"},
        {"participant": "carrier", "step_state": "compensated"},
        {"state": "completed", "step_state": "compensated"},
        {"state": "accepted", "step_state": "compensated"},
    ]
    filters = [RunFilter(**pair) for pair in pairs]
    for schema, fields in choices.items():
        singles = ({name: value} for name in fields for value in fields[name])
        filters += [schema(**given) for given in ({}, *periods, *singles)]
    pages = [partial(each.page, None) if isinstance(each, RunFilter) else each.page for each in filters]
    Workflow.objects.filter(name="order").update(teams=["payments"])
    outsider = add_user("outsider", "operator")
    theirs = ({}, {"workflow": "order"}, {"state": "accepted"}, {"participant": "carrier"})
    pages += [partial(RunFilter(**given).page, outsider) for given in theirs]
    assert [page for page in pages if most_read(partial(page, limit=20)) > 200] == []


def test_the_resolved_tab_reads_few_rows_for_a_facet_that_is_common_old_or_absent(db):
    with connection.cursor() as cursor:
        cursor.execute(CASES)
        cursor.execute("ANALYZE review_case")
    facets = ("workflow", "team", "participant", "step", "owner")
    filters = [CaseFilter(**{name: value}) for name in facets for value in ("new", "old", "none")]
    assert [each for each in filters if most_read(partial(each.resolved_page, None)) > 200] == []


def test_a_teams_cases_are_paged_whole_without_reading_the_others(db):
    teams = {"old": ["travel"], "older": ["travel"], "new": ["payments"]}
    Workflow.objects.bulk_create(Workflow(name=name, teams=each) for name, each in teams.items())
    with connection.cursor() as cursor:
        cursor.execute(CASES.replace("THEN 'old'", "THEN (ARRAY['old', 'older'])[n % 2 + 1]"))
        cursor.execute("ANALYZE review_case")
    user, theirs = add_user("traveller", "operator", teams=["travel"]), Case.objects.exclude(workflow="new")
    for page, order in ((CaseFilter().resolved_page, "-resolved_at"), (CaseFilter().page_by_opening, "id")):
        assert most_read(partial(page, user, limit=5)) < 200
        pages = [page(user, limit=700)]
        while pages[-1].next:
            pages.append(page(user, limit=700, cursor=pages[-1].next))
        assert [case for each in pages for case in each.items] == list(theirs.order_by(order))


def test_resolved_cases_are_sorted_and_filtered_by_amount_in_few_rows(auditor):
    Workflow.objects.bulk_create(Workflow(name=name, teams=[name]) for name in ("old", "new"))
    with connection.cursor() as cursor:
        cursor.execute(CASES)
        cursor.execute("ANALYZE review_case")
    member = add_user("member", "operator", teams=["old"])
    sorts = [{}, {"currency": "JPY"}, {"currency": "EUR", "max_amount": 900}, {"min_amount": 1990}]
    pages = [
        partial(CaseFilter(tab="resolved", **given).page_by_amount, user, limit=20)
        for user in (auditor, member)
        for given in sorts
    ]
    rare = [{"currency": "JPY"}, {"max_amount": 5}, {"min_amount": 9000}]
    pages += [
        partial(CaseFilter(**given).resolved_page, user) for user in (auditor, member) for given in rare
    ]
    assert [(page.func.__self__.criteria, page.args) for page in pages if most_read(page) > 200] == []
    first = CaseFilter().page_by_amount(member, limit=2)
    following = CaseFilter().page_by_amount(member, cursor=first.next, limit=2)
    assert [case.amount for case in (*first.items, *following.items)] == [2000, 1999, 1998, 1997]


def test_a_small_teams_largest_cases_are_found_without_reading_the_others(db):
    Workflow.objects.bulk_create(Workflow(name=name, teams=[name]) for name in ("old", "new", "rare"))
    names = "WHEN n % 400 = 0 THEN 'rare' WHEN n % 2 = 0 THEN 'old'"
    with connection.cursor() as cursor:
        cursor.execute(CASES.replace("WHEN n <= 2000 THEN 'old'", names))
        cursor.execute("ANALYZE review_case")
    member = add_user("member", "operator", teams=["rare"])
    page = partial(CaseFilter(tab="resolved").page_by_amount, member, limit=5)
    assert [case.amount for case in page().items] == [4000, 3600, 3200, 2800, 2400]
    assert most_read(page) < 200
