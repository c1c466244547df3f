"""The changes to policies that would have saved the most cases.

Each case is put down to the first thing that its own version of the policy lacked. A change may not have
saved them all: a lookup is of no use while its participant is down.
"""

from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db import models
from django.db.models import Count, Exists, F, Max, OuterRef, Sum, When

from ledger.models import Workflow
from ledger.models.workflow import spec_of
from ledger.policy.calls import Kind
from ledger.policy.items import step_name
from ledger.policy.money import Totals
from ledger.policy.schema import Policy
from ledger.rules.causes import UNKNOWNS, CauseKind
from ledger.rules.declared import Declared
from ledger.runtime.database import by_index, planned_afresh
from review.models.case import Case, Cases, money_in

SHOWN = 10


@dataclass(frozen=True)
class Change:
    what: str
    why: str


@dataclass
class Saving:
    workflow: str
    change: Change
    is_made: bool = True  # The latest version no longer lacks it.
    cases: int = 0
    money: Totals = field(default_factory=Totals)


@by_index()
@planned_afresh()
def savings_in(cases: Cases) -> list[Saving]:
    """A case that a recheck settled needed nobody, and is left out."""
    others = Case.objects.filter(run=OuterRef("run")).exclude(id=OuterRef("id"))
    # A run with several cases gets rows of its own, so that its amount can be counted once.
    repeated = models.Case(When(Exists(others), then=F("run")))
    parts: Any = cases.exclude(resolved_at__isnull=False, resolved_by="").values(
        "workflow", "run__policy", "kind", "step", "operation", "currency", repeated=repeated
    )
    latest = {workflow.name: workflow.spec for workflow in Workflow.objects.all()}
    found: dict[tuple[str, Change], Saving] = {}
    counted: set[tuple[UUID, Change]] = set()
    for part in parts.annotate(count=Count("*"), sum=Sum("amount"), most=Max("amount")):
        cause = CauseKind(part["kind"]), step_name(part["step"]), Kind(part["operation"] or Kind.DO)
        if change := change_for(spec_of(part["run__policy"]), *cause):
            saving = found.setdefault((part["workflow"], change), Saving(part["workflow"], change))
            saving.is_made &= change_for(latest[part["workflow"]], *cause) != change
            saving.cases += part["count"]
            if not (run := part["repeated"]):
                saving.money.add(money_in(part["sum"], part["currency"]), part["count"])
            elif (run, change) not in counted:
                counted.add((run, change))
                saving.money.add(money_in(part["most"], part["currency"]))
    return sorted(found.values(), key=lambda each: (-each.cases, each.workflow, each.change.what))[:SHOWN]


def change_for(policy: Policy, cause: CauseKind, name: str, kind: Kind) -> Change | None:
    """None where the policy is not at fault, or nothing in it would help."""
    if name not in policy.by_name:
        return None
    declared = Declared.of(policy, name, kind)
    step, title = declared.step, declared.noun
    if cause in UNKNOWNS and step.call(kind) and not declared.call.manual:
        return _for_an_unknown(policy, declared)
    match cause:
        case CauseKind.MANUAL if declared.call.manual:
            return Change(f"Replace the manual task of {title} with a call.", "Each one needs a person.")
        case CauseKind.FAILED if step.on_failure == "review":
            return Change(
                f"Give {name} `on_failure: compensate`, or `continue` with a fallback.",
                "A failure that is known needs nobody to find out what happened.",
            )
        case CauseKind.UNDO_FAILED if step.call(kind):
            return Change(
                f"Look at `retries` and `answers` for {title}.",
                "It gave up or was refused. An answer that means it is already undone belongs under `done`.",
            )
        case CauseKind.IRREVERSIBLE:
            return _for_a_point_of_no_return(policy)
        case CauseKind.EXPIRED if step.expires_after:
            return Change(
                f"Move {name} after the slow steps, or take a longer hold.",
                "Its `expires_after` passed before the run was done with it.",
            )
        case CauseKind.MISSING_VALUE:
            return Change(
                f"Require under `input` what {title} reads, or give it a default with `not_null`.",
                "A run that lacks it would then be refused at its start, or go on.",
            )
        case CauseKind.KEY_CLASH if declared.call.key:
            return Change(f"Build the `key` of {title} from `run.key`.", "Another run had used the same key.")
    return None


def _for_an_unknown(policy: Policy, declared: Declared) -> Change:
    call, title, system = declared.call, declared.noun, declared.system
    if call.lookup and "lookup" not in declared.ways:
        return Change(f"Add `lookup` to `on_unknown` for {title}.", "It has a lookup, which only people use.")
    if declared.contract.idempotent_for and "resend" not in declared.ways:
        return Change(
            f"Add `resend` to `on_unknown` for {title}.",
            f"The policy says that {system} acts once on each key, so a resend is safe.",
        )
    if not call.lookup:
        return Change(f"Give {title} a `lookup`.", f"Only a person could ask {system} what had happened.")
    if not (call.lookup.absent or call.lookup.python or declared.asks_barrier):
        return Change(
            f"Give the lookup of {title} an `absent` test.", "It cannot tell that a call never arrived."
        )
    if declared.kind is Kind.DO and declared.expects_pending and not call.abort:
        return Change(f"Give {title} an `abort`.", "A call that stays pending could then be withdrawn.")
    if not policy.review.recheck:
        return Change(
            "Set `review.recheck`.", "Lookups gave up, and were not tried again until a person asked."
        )
    patience = f"`tries` for the lookup of {title}"
    if declared.asks_barrier:
        patience = f"`settles_within` for {system}"
    return Change(
        f"Raise {patience}, or shorten `review.recheck`.",
        "People reached these cases before a lookup settled them.",
    )


def _for_a_point_of_no_return(policy: Policy) -> Change | None:
    for step in (each for each in policy.steps if each.irreversible):
        later = (policy.by_name[each] for each in policy.descendants(step))
        if any(each.can_fail and each.on_failure != "continue" for each in later):
            return Change(
                f"Move {step.name} to the end, or give the steps after it `on_failure: continue`.",
                "It cannot be undone, so any failure after it needs a person.",
            )
    return None
