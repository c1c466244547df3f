"""The queue's figures, and taking the next case from it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID
from zlib import crc32

from django.db import transaction
from django.db.models import Count, Min, Q, Sum

from ledger.access import visibility
from ledger.access.audit import Actor
from ledger.access.models import User
from ledger.access.roles import Role
from ledger.journal.run_facts import question_about
from ledger.models import Step, Workflow
from ledger.models.step import UNDO_UNKNOWN, UNKNOWN
from ledger.policy.calls import Kind
from ledger.policy.items import step_name
from ledger.policy.money import Totals
from ledger.policy.schema import Policy
from ledger.rules.causes import UNKNOWNS, CauseKind
from ledger.rules.declared import Declared
from ledger.rules.plan import plan_of
from ledger.rules.refusals import NotAllowed
from ledger.rules.wording import names_in_brief
from ledger.runtime import clock
from ledger.runtime.database import among, by_index, planned_afresh
from review.cases import actions
from review.cases.filters import Tab
from review.console.states import IN_DOUBT
from review.models import Case
from review.models.case import Cases, money_in, past_due, snoozed
from review.models.finding import ADVICE, Advice, Finding

# Resolved cases only ever grow in number, so they are counted this far and no further.
MAX_RESOLVED_COUNT = 999
# An age filter's answer changes with no write, so no revision lasts longer than this.
REVISION_SECONDS = 60
# A change can commit after later ones, so a revision is made of several.
LATEST_CHANGES = 32


def revision() -> str:
    """Differs whenever any view of the queue might. It costs the same however many cases there are."""
    latest = Case.objects.order_by("-changed_at").values_list("changed_at", flat=True)[:LATEST_CHANGES]
    return f"{crc32(repr([*latest, clock.now().timestamp() // REVISION_SECONDS]).encode()):x}"


@by_index()
def count_tabs(cases: Cases, user: User, shown: Tab) -> tuple[Counter[Tab], Totals]:
    """How many each tab has, and the money in the open cases of one. It reads the open cases once."""
    tabs: dict[Tab, Q] = {tab: tab.among_open(user) for tab in Tab if tab != Tab.RESOLVED}
    figures = {tab.name: Count("due_at", filter=test) for tab, test in tabs.items()}
    by_currency = cases.unresolved().order_by().values("currency")
    rows: Any = by_currency.annotate(sum=Sum("amount", filter=tabs.get(shown)), **figures)
    counts, money = Counter(dict.fromkeys(Tab, 0)), Totals()
    for row in rows:
        counts.update({tab: row[tab.name] for tab in tabs})
        if count := row.get(shown.name):
            money.add(money_in(row["sum"], row["currency"]), count)

    resolved = cases.filter(Tab.RESOLVED.condition(user))
    if (workflows := visibility.names(user)) is not None:  # Said this way round, an index can serve it.
        resolved = resolved.filter(workflow__in=workflows)
    with planned_afresh():
        counts[Tab.RESOLVED] = resolved[: MAX_RESOLVED_COUNT + 1].count()
    return counts, money


@dataclass
class Group:
    """The open cases that have one cause at one participant, and one finding. An outage is one of these."""

    participant: str
    cause: CauseKind
    finding: str
    first_due_at: datetime
    first_opened_at: datetime
    places: list[str] = field(default_factory=list)  # Such as "charge in order".
    has_lookup: bool = False  # By the latest policies.
    size: int = 0
    unclaimed: int = 0
    overdue: int = 0
    money: Totals = field(default_factory=Totals)

    def __str__(self) -> str:
        what = self.advice.title if self.advice else self.cause.label
        return f"{what} at {self.participant}" if self.participant else what

    @property
    def name(self) -> str:
        return f"{self.participant}:{self.cause}:{self.finding}".removesuffix(":")

    @property
    def advice(self) -> Advice | None:
        return ADVICE[Finding(self.finding)] if self.finding else None

    @property
    def in_doubt(self) -> bool:
        return self.cause in IN_DOUBT and not self.finding

    @staticmethod
    def named(name: str) -> Q:
        participant, cause, finding, *_ = f"{name}::".split(":")
        return Q(participant=participant, kind=cause, finding=finding)

    @staticmethod
    def in_words(name: str) -> str:
        participant, cause, finding, *_ = f"{name}::".split(":")
        return " at ".join(filter(None, [finding or cause, participant]))


@by_index()
def groups_of(cases: Cases) -> list[Group]:
    """Most urgent first. The last merge is made here, since distinct aggregates would sort every case."""
    parts = (
        cases.unresolved()
        .values("participant", "kind", "finding", "workflow", "step", "operation", "currency")
        .annotate(
            due=Min("due_at"),
            opened=Min("opened_at"),
            size=Count("*"),
            sum=Sum("amount"),
            unclaimed=Count("due_at", filter=Q(owner="")),
            late=Count("due_at", filter=past_due()),
        )
        .order_by("due")
    )
    policies = {workflow.name: workflow.spec for workflow in Workflow.objects.all()}
    groups: dict[str, Group] = {}
    for part in parts:
        first = Group(
            part["participant"], CauseKind(part["kind"]), part["finding"], part["due"], part["opened"]
        )
        group = groups.setdefault(first.name, first)
        group.first_opened_at = min(group.first_opened_at, part["opened"])
        place = " in ".join(filter(None, [step_name(part["step"]), part["workflow"]]))
        group.places = sorted({*group.places, place})
        group.has_lookup |= group.in_doubt and _has_lookup(
            policies[part["workflow"]], part["step"], part["operation"]
        )
        group.size += part["size"]
        group.unclaimed += part["unclaimed"]
        group.overdue += part["late"]
        group.money.add(money_in(part["sum"], part["currency"]), part["size"])
    return list(groups.values())


def _has_lookup(policy: Policy, name: str, operation: str) -> bool:
    """Any step may be in doubt after a restore, whose case names none, or where steps run side by side."""
    is_chain = plan_of(policy).one_call_at_a_time
    steps = [step for step in policy.steps if step_name(name) in ("", step.name) or not is_chain]
    kinds = [kind for kind in Kind if operation in ("", kind)]
    return any(Declared.of(policy, step.name, kind).call.lookup for step in steps for kind in kinds)


@by_index()
def questions_of(cases: Sequence[Case]) -> list[tuple[Case, str]]:
    """Each with what it now asks. A case is named for its first doubt, but others may be left."""
    unknown: dict[UUID, dict[str, str]] = {
        case.run_id: {} for case in cases if case.kind in UNKNOWNS and not (case.resolved_at or case.finding)
    }
    if unknown:
        doubts = Step.objects.filter(among("run", unknown), state__in=[UNKNOWN, UNDO_UNKNOWN])
        for run_id, name, state in doubts.values_list("run", "name", "state"):
            unknown[run_id][name] = state
    return [
        (case, _question(case, {} if case.resolved_at else unknown.get(case.run_id, {}))) for case in cases
    ]


def _question(case: Case, unknown: dict[str, str]) -> str:
    """`unknown` has the state of each step in doubt."""
    if unknown.keys() <= {case.step}:
        return case.cause.question
    done = names_in_brief(name for name, state in unknown.items() if state == UNKNOWN)
    undone = names_in_brief(name for name, state in unknown.items() if state == UNDO_UNKNOWN)
    return question_about([*done, *(f"the undo of {name}" for name in undone)])


def claim_next(actor: Actor, cases: Cases) -> Case | None:
    """The most urgent unclaimed one of these, from the person's own teams if there is any."""
    assert actor.user is not None
    cases = visibility.only(cases, actor.user, Role.OPERATOR)
    unclaimed = cases.unresolved().filter(~snoozed(), owner="").order_by("due_at", "id")
    # A run's lock guards its case. Skipping locked runs sends people who ask at once to different cases.
    free = unclaimed.select_related("run").select_for_update(of=["run"], no_key=True, skip_locked=True)
    while True:
        # Someone else's claim can still commit between this query's snapshot and its lock.
        with suppress(NotAllowed), transaction.atomic():
            case = free.filter(team__in=actor.user.teams).first() or free.first()
            return case and actions.perform(actor, case.id, actions.Intent(action="claim"), version=None)
