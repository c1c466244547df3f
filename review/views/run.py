"""The run page, its two dialogs, and the parts of a journal that load on demand."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods, require_safe

from ledger import clock, store
from ledger.access.gate import ActorRequest
from ledger.access.roles import EVERYONE, Role
from ledger.commands import cancelling, erasing
from ledger.models import Run
from ledger.rules.standing import point_of_no_return
from ledger.rules.states import RunState
from review.casework.dossier import Dossier, stamp
from review.casework.payloads import GLIMPSE_CHARS, Message
from review.casework.timeline import timeline
from review.views.guards import requires
from review.views.reasons import Question, ask_reason
from review.views.shortcuts import unchanged


@requires(*EVERYONE)
@require_safe
def run(request: ActorRequest, id: UUID) -> HttpResponse:
    row = _run(id)
    if request.GET.get("seen") == stamp(row, clock.now()):
        return unchanged()
    context = {"run": row, "dossier": _open(row), "cases": list(row.cases.order_by("-id"))}
    return render(request, "run/run.html#run" if request.htmx else "run/run.html", context)


@requires(*EVERYONE)
@require_safe
def journal(request: ActorRequest, id: UUID, seq: int) -> HttpResponse:
    """The stretch of the timeline that ends at this entry."""
    row = _run(id)
    stretch = timeline(id, _open(row).redactor, up_to=min(seq, row.seq))
    return render(request, "run/timeline.html#moments", {"run": row, "timeline": stretch})


@requires(*EVERYONE)
@require_safe
def entry(request: ActorRequest, id: UUID, seq: int) -> HttpResponse:
    """One entry's request or answer."""
    row = _run(id)
    found = get_object_or_404(row.journal, seq=seq)
    shown = _open(row).redactor.payload(found.payload) if found.payload else {}
    return _exchange(request, [part for part in (shown.get("request"), shown) if part])


@requires(*EVERYONE)
@require_safe
def output(request: ActorRequest, id: UUID) -> HttpResponse:
    row = _run(id)
    return _exchange(request, [{"body": _open(row).redactor.value(row.output)}])


def _exchange(request: ActorRequest, redacted: list[dict[str, Any]]) -> HttpResponse:
    limit = None if "whole" in request.GET else GLIMPSE_CHARS
    context = {
        "exchange": [Message.of(each, limit=limit) for each in redacted],
        "whole": f"{request.path}?whole",
    }
    return render(request, "run/parts.html#exchange", context)


@requires(*cancelling.MAY_CANCEL)
@require_http_methods(["GET", "POST"])
def cancel(request: ActorRequest, id: UUID) -> HttpResponse:
    consequence = _on_cancel(store.load_all([_run(id)])[0])
    question = Question("Cancel the run", consequence, kept="Kept in the journal, with your name.")
    return ask_reason(request, question, lambda reason: cancelling.cancel(request.actor, id, reason=reason))


def _on_cancel(run: store.Loaded) -> str:
    if run.row.state == RunState.QUEUED:
        return "Nothing has been sent, so the run ends at once."
    if run.row.case_id:
        return "The run is in review, so this sends nothing. It tells the case's owner not to go on."
    if past := point_of_no_return(run.snapshot, run.policy):
        return f"The {past.name} step cannot be undone, so nothing will be undone: a case will open instead."
    then = (
        "the run stops, and what it has done is kept, in your name"
        if run.policy.on_cancel == "keep"
        else "what the run has done is undone, unless by then it is past a step that cannot be"
    )
    return f"Any call in flight is settled first. Then {then}."


@requires(Role.ADMIN)
@require_http_methods(["GET", "POST"])
def erase(request: ActorRequest, id: UUID) -> HttpResponse:
    question = Question(
        "Erase the customer data",
        "This removes the input, requests, answers, outputs, search values, notes, evidence and reasons "
        f"of {_run(id)}. It cannot be undone.\n\n"
        "The run's key, its outcomes, and who did what and when all stay. The key can never start new work.",
        kept="This stays on record, so name the request, not the customer.",
    )
    return ask_reason(request, question, lambda reason: erasing.erase(request.actor, id, reason=reason))


def _run(id: UUID) -> Run:
    return get_object_or_404(Run.objects.select_related("workflow"), id=id)


def _open(row: Run) -> Dossier:
    return Dossier(store.load_all([row])[0], clock.now())
