"""Which workflows a user may see and touch. Every page, route and job asks here.

A workflow with `teams` is kept to them: an operator or a service holds that role only in the workflows of
their own teams, and in those that name none. An auditor or an admin holds theirs in all. The latest policy
decides, for old runs too.

With no roles, each function asks what the user may see. With roles, it asks where they may act as one.
"""

from dataclasses import dataclass
from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.db.models.lookups import Exact
from django.http import Http404

from ledger.access.models import User
from ledger.access.roles import ACROSS_TEAMS, EVERYONE, Role
from ledger.models import Participant, RecoveryRule, Run, Workflow
from ledger.rules.states import ENDED, RunState

Rows = TypeVar("Rows", bound=QuerySet[Any, Any])

NOT_FOUND = "There is nothing at this address that you may see."


def hidden_from(user: User | None, *roles: Role) -> frozenset[str]:
    """The workflows that teams put out of reach. None is someone at the command line, who reaches all.

    If there is any, so is "": what names no workflow may be about any.
    """
    if user is None or user.has_role(*ACROSS_TEAMS.intersection(roles or EVERYONE)):
        return frozenset()
    return user.others_workflows and user.others_workflows | {""}


def only(rows: Rows, user: User | None, *roles: Role, by: str = "workflow") -> Rows:
    """Those whose field `by` names no workflow out of reach. If none is, the query is left as it was."""
    hidden = hidden_from(user, *roles)
    return rows.exclude(**{f"{by}__in": sorted(hidden)}) if hidden else rows


def workflows(user: User | None, *roles: Role) -> QuerySet[Workflow]:
    return only(Workflow.objects.all(), user, *roles, by="name")


def names(user: User | None) -> list[str] | None:
    """For a query that must go by an index of workflows, and not pass over others' rows. None is all."""
    if not (hidden := hidden_from(user)):
        return None
    return [name for name in Workflow.objects.values_list("name", flat=True) if name not in hidden]


def require(user: User | None, workflow: str, *roles: Role) -> None:
    """404 for one who may not see the workflow, and 403 for one who may only see it."""
    if workflow in hidden_from(user):
        raise Http404(NOT_FOUND)
    if workflow in hidden_from(user, *roles):
        raise PermissionDenied(outsider_to(workflow))


def outsider_to(workflow: str) -> str:
    return f"Only someone in one of the teams of {workflow} can do this."


def operators_of(workflow: Workflow) -> QuerySet[User]:
    operators = User.objects.holding(Role.OPERATOR)
    return operators.filter(teams__overlap=workflow.teams) if workflow.teams else operators


def may_be_told(workflow: Workflow, *, about: Workflow) -> bool:
    """Whether all who see the one see the other."""
    return not about.teams or (bool(workflow.teams) and set(workflow.teams) <= set(about.teams))


def spans_teams(participant: str) -> bool:
    """Whether the workflows that call it have different readers."""
    callers = Workflow.objects.filter(policy__rules__participant=participant)
    return callers.order_by().values("teams").distinct().count() > 1


@dataclass(frozen=True)
class Participants:
    """Those that are not wholly within one user's reach, by name."""

    hidden: frozenset[str] = frozenset()  # No workflow within reach has called them.
    shared: frozenset[str] = frozenset()  # One that is out of reach calls them. It too would wait in a pause.
    ever_shared: frozenset[str] = frozenset()  # Or once did, so their figures count its calls.


def participants(user: User | None, *roles: Role) -> Participants:
    if not (hidden := hidden_from(user, *roles)):
        return Participants()
    rules = RecoveryRule.objects.exclude(participant="")
    uses = rules.annotate(is_latest=Exact(F("policy"), F("policy__workflow__policy"))).order_by().distinct()
    own, now, ever = set[str](), set[str](), set[str]()
    for name, workflow, is_latest in uses.values_list("participant", "policy__workflow", "is_latest"):
        (ever if workflow in hidden else own).add(name)
        if workflow in hidden and is_latest:
            now.add(name)
    if dropped := ever - now:  # Runs on an older version may still call them.
        going = Run.objects.filter(state__in=set(RunState) - set(ENDED), workflow__in=hidden).values("policy")
        now.update(
            rules.filter(participant__in=dropped, policy__in=going).values_list("participant", flat=True)
        )
    others = Participant.objects.exclude(name__in=own).values_list("name", flat=True)
    return Participants(frozenset(others), frozenset(now), frozenset(ever))
