"""The queue of cases, and the search box."""

from collections.abc import Iterable
from typing import Any, get_args
from urllib.parse import urlencode

from django.conf import settings
from django.contrib import messages
from django.forms.utils import pretty_name
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from ledger.access import visibility
from ledger.access.gate import ActorRequest
from ledger.access.models import User
from ledger.access.roles import EVERYONE, STAFF, Role
from ledger.background import heartbeats
from ledger.queries import briefs
from ledger.queries.filters import RunFilter
from ledger.queries.paging import paginate
from ledger.rules.causes import CauseKind
from review.cases import queue
from review.cases.filters import CaseFilter, Found, Sorting, Tab
from review.cases.permissions import roles_for
from review.console import search
from review.console.submissions import once
from review.models import BulkJob
from review.models.bulk import BulkAction, JobState
from review.models.finding import ADVICE
from review.views import queue_ranges
from review.views.filter_bar import Control, named
from review.views.guards import requires
from review.views.shortcuts import unchanged

AGES = {age: age for age in ("5m", "15m", "1h", "4h", "1d", "7d")}


def queue_url(request: ActorRequest) -> str:
    """The view of the queue that a form was sent from."""
    return reverse("queue", query=request.GET)


def filter_of(request: ActorRequest) -> CaseFilter:
    chosen = CaseFilter.read(request.GET.dict())
    chosen.tab = chosen.tab or Tab.OPEN
    return chosen


@requires(*STAFF)
@require_safe
def cases(request: ActorRequest) -> HttpResponse:
    # Read first, so that a change made while the page is drawn makes the next poll draw it again.
    revision, liveness = queue.revision(), heartbeats.read()
    seen = f"{revision}{'-troubled' if liveness.problem else ''}"
    if request.htmx and request.GET.get("seen") == seen:
        return unchanged()

    # The page's links are made from the query, and should not carry these on.
    kept = {name: value for name, value in request.GET.dict().items() if value and name != "seen"}
    request.GET = QueryDict(urlencode(kept))
    chosen, faults = queue_ranges.read(kept)
    chosen.tab = chosen.tab or Tab.OPEN
    context: dict[str, Any] = {"chosen": chosen, "faults": faults, "seen": seen, "liveness": liveness}
    context |= {} if faults else _listing(request, chosen)
    context["priced"] = priced = _has_amounts(request.user, context)
    if request.htmx:
        return render(request, "queue/cases.html", context)
    operators = list(User.objects.holding(Role.OPERATOR).values_list("username", flat=True))
    context |= {"controls": _controls(request.user, chosen, operators), "operators": operators}
    ranges = queue_ranges.controls(request.GET, chosen, faults, priced=priced)
    context["has_range"] = any(control.value for control in ranges)
    context["ranges"] = [*ranges, queue_ranges.order(request.GET, chosen)] if priced else ranges
    return render(request, "queue/queue.html", context, status=422 if faults else 200)


def _has_amounts(user: User, listing: dict[str, Any]) -> bool:
    """A case keeps the amount of its own version of the policy, even if the latest has none."""
    listed = listing.get("money") or any(case.currency for case, _ in listing.get("rows", []))
    return bool(listed) or any(workflow.spec.amount for workflow in visibility.workflows(user))


def _listing(request: ActorRequest, chosen: CaseFilter) -> dict[str, Any]:
    user, resolved, cursor = request.user, chosen.tab == Tab.RESOLVED, request.GET.get("cursor", "")
    shown = chosen.tab or Tab.OPEN
    counts, money = queue.count_tabs(chosen.cases_on_any_tab(user), user, shown)
    total = counts[shown]
    context: dict[str, Any] = {
        "chosen": chosen,
        "resolved": resolved,
        "grouped": request.GET.get("view") == "groups" and not resolved,
        "sort": (sort := Sorting.read(request.GET.dict()).sort),
        "total": total,
        "money": money,
        "open": counts[Tab.OPEN],
        "snoozed": counts[Tab.SNOOZED],
        "tabs": [
            (tab, f"{count - 1}+" if tab == Tab.RESOLVED and count > queue.MAX_RESOLVED_COUNT else count)
            for tab, count in counts.items()
        ],
        "actions": [each for each in BulkAction if user.has_role(*roles_for(each)) and not resolved],
        "jobs": _running_jobs(user),
    }
    if not total:
        context |= {
            "nothing_started": not RunFilter().page(user, limit=1).items,
            "address": settings.SAGAOPS_URL,
        }
    elif context["grouped"]:
        context["groups"] = queue.groups_of(chosen.cases(user))
    elif sort:
        context["page"] = chosen.page_by_amount(user, cursor=cursor)
    elif resolved:
        context["page"] = chosen.resolved_page(user, cursor=cursor)
    else:
        context["page"] = paginate(chosen.cases(user).order_by("due_at", "id"), cursor=cursor)
    if "page" in context:
        context["rows"] = queue.questions_of(context["page"].items)
    return context


def _running_jobs(user: User) -> Iterable[BulkJob]:
    """Mostly there is none, and the query for whose they are is slow to build."""
    running = BulkJob.objects.filter(state=JobState.RUNNING)
    return running.seen_by(user).select_related("author").order_by("id") if running.exists() else ()


def _controls(user: User, chosen: CaseFilter, operators: list[str]) -> list[Control]:
    """The choices come from the policies, not from a scan of the cases."""
    policies = [workflow.spec for workflow in visibility.workflows(user)]
    menus = {
        "workflow": named(policy.workflow for policy in policies),
        "team": named({policy.review.team.strip().lower() for policy in policies} - {""}),
        "participant": named(name for policy in policies for name in policy.participants),
        "step": named(name for policy in policies for name in policy.by_name),
        "cause": {kind.value: kind.label for kind in CauseKind},
        "owner": named(operators),
        "older_than": AGES,
        "younger_than": AGES,
    }
    if chosen.finding:  # A group's link sets it.
        menus["finding"] = {"none": "None yet"} | {name: ADVICE[name].title for name in get_args(Found)[1:]}
    given = chosen.criteria
    return [
        Control(name, pretty_name(name), given.get(name, "")).offering(menus.get(name, {}))
        for name in menus | given
        if name not in queue_ranges.LABELS
    ]


@requires(Role.OPERATOR)
@require_POST
@once()
def claim_next(request: ActorRequest) -> HttpResponse:
    chosen = filter_of(request)
    if chosen.tab != Tab.OVERDUE:  # The others list no unclaimed case, or all of them.
        chosen.tab = Tab.UNCLAIMED
    if case := queue.claim_next(request.actor, chosen.cases(request.user)):
        return redirect(case)
    narrowed = chosen.criteria or chosen.tab == Tab.OVERDUE
    messages.info(request, f"No case is waiting to be claimed{' under these filters' if narrowed else ''}.")
    return redirect(queue_url(request))


@requires(*EVERYONE)
@require_safe
def find(request: ActorRequest) -> HttpResponse:
    """A trailing `*` lists every match, even if one is exact."""
    text = request.GET.get("q", "").strip()
    results = search.find(request.user, text.removesuffix("*"))
    staff = request.user.has_role(*STAFF)
    if (hit := results.sole) and not text.endswith("*"):
        if hit.where:
            messages.info(request, f"Found by its {hit.why[0].lower()}{hit.why[1:]}.")
        case = staff and (hit.case or hit.run.case_id)
        return redirect("case", case) if case else redirect("run", hit.run.id)
    found = briefs.of_runs(hit.run for hit in results.hits)
    hits = [(hit, found.get(hit.run.id)) for hit in results.hits]
    return render(
        request, "queue/search.html", {"text": text, "results": results, "hits": hits, "staff": staff}
    )
