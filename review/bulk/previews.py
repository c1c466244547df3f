"""Fixing a job's list of cases, and finding what the action would do to each."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from django.core.exceptions import ValidationError
from django.db import InterfaceError, OperationalError, transaction

from ledger import bell, clock, store
from ledger.access.audit import Actor
from ledger.rules.decisions import NotAllowed
from review.actions import Stale, operator_named
from review.models import BulkItem, BulkJob, Case
from review.models.bulk import BulkAction, JobState, Outcome
from review.models.case import Cases, CaseState
from review.options import Desk, admitted

logger = logging.getLogger(__name__)

TASK = "review.bulk"

# A few minutes of one worker's time. More than this is better done in parts that can be checked.
MAX_CASES = 10_000
# About half a second's work. The request checks the first batch, and workers the rest.
CHECK_BATCH = 100

CHANGED = "The case changed after the preview."
RESOLVED = "The case is resolved."
NEED_AN_OWNER = (BulkAction.LOOKUP, BulkAction.RESUME, BulkAction.COMPENSATE)


def prepare(
    actor: Actor,
    action: BulkAction,
    cases: Cases,
    *,
    scope: str,
    to: str = "",
    follows: BulkJob | None = None,
) -> BulkJob:
    """Changes no case. A case opened after this is never part of the job."""
    author = admitted(actor, action)
    if to and action != BulkAction.ASSIGN:
        raise ValidationError({"to": "This is only for assign."})
    to = operator_named(to).username if action == BulkAction.ASSIGN else ""
    versions = list(cases.order_by("due_at", "id").values_list("id", "version")[: MAX_CASES + 1])
    if not versions:
        raise NotAllowed("No open case matches.")
    if len(versions) > MAX_CASES:
        raise NotAllowed(f"A bulk job takes at most {MAX_CASES:,} cases. Narrow the filter.")

    now = clock.now()
    with transaction.atomic():
        job = BulkJob.objects.create(
            id=clock.id_at(now),
            action=action,
            to=to,
            scope=scope,
            size=len(versions),
            follows=follows,
            author=author,
            created_at=now,
        )
        BulkItem.objects.bulk_create(
            BulkItem(job=job, case_id=id, version=version) for id, version in versions
        )
        check_some(job)
        if job.state == JobState.CHECKING:
            bell.ring_on_commit(TASK)
    return job


def check_some(job: BulkJob) -> None:
    unchecked = job.items.filter(outcome=Outcome.UNCHECKED)
    items = list(unchecked.select_related("case__run__workflow").order_by("id")[:CHECK_BATCH])
    runs = {run.row.id: run for run in store.load_all([item.case.run for item in items])}
    for item in items:
        with noting_failure(item):
            item.outcome, item.detail = Outcome.READY, _plan(job, item, runs[item.case.run_id])
    BulkItem.objects.bulk_update(items, ["outcome", "detail"])
    if not unchecked.exists():
        job.state = JobState.READY
        job.save(update_fields=["state"])


@contextmanager
def noting_failure(item: BulkItem) -> Iterator[None]:
    """One case's trouble becomes its item's outcome, and holds up no other."""
    try:
        yield
    except NotAllowed as refusal:
        item.outcome, item.detail = Outcome.SKIPPED, CHANGED if isinstance(refusal, Stale) else str(refusal)
    except ValidationError as error:
        item.outcome, item.detail = Outcome.FAILED, " ".join(error.messages)
    except (OperationalError, InterfaceError):
        raise  # No fault of this case's, so it will have another turn.
    except Exception as error:
        logger.exception("Bulk job %s failed on case %s", item.job_id, item.case_id)
        item.outcome = Outcome.FAILED
        item.detail = f"An internal error ({type(error).__name__}). The case was not changed."


def require_unchanged(item: BulkItem) -> None:
    if item.case.resolved_at:
        raise NotAllowed(RESOLVED)
    if item.case.version != item.version:
        raise Stale


def _plan(job: BulkJob, item: BulkItem, run: store.Loaded) -> str:
    """In words that are the same for cases that would be treated alike, so it names no resource."""
    require_unchanged(item)
    case = item.case
    if job.action in NEED_AN_OWNER:
        case.owner = case.owner or job.author.username  # As it will be by then. This is never saved.
        if case.owner != job.author.username:
            raise NotAllowed(f"{case.owner} has it.")
    desk = Desk(job.author, case, run, clock.now())
    option = desk.option(job.action)
    if option.refusal:
        raise NotAllowed(option.refusal)

    if option.plan:
        words = str(replace(option.plan, calls=[replace(call, resource="") for call in option.plan.calls]))
    elif option.subjects:
        words = "ask " + ", and ".join(f"{each.terms.system} about {each.title}" for each in option.subjects)
    else:
        words = _change_of_owner(job, case)
    if desk.needs_approval(job.action):
        return f"Propose to a second operator: {words}."
    return f"{words[0].upper()}{words[1:]}."


def _change_of_owner(job: BulkJob, case: Case) -> str:
    owner = job.author.username if job.action == BulkAction.CLAIM else job.to
    if owner == case.owner:
        raise NotAllowed(f"{owner} already has it.")
    taken = f"take it from {case.owner} and " if case.owner else ""
    voided = ", which voids its proposal" if case.state == CaseState.AWAITING_APPROVAL else ""
    return f"{taken}{f'give it to {owner}' if owner else 'put it back in the queue'}{voided}"
