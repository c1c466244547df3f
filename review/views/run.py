"""The run page, and the parts of a journal that load on demand."""

from typing import Any
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods, require_safe

from ledger import clock, store
from ledger.access.gate import ActorRequest
from ledger.access.roles import EVERYONE
from ledger.commands import cancelling
from ledger.models import Run
from ledger.rules.decisions import NotAllowed
from ledger.rules.standing import point_of_no_return
from review.casework.dossier import Dossier, stamp
from review.casework.forms import CancelForm
from review.casework.timeline import GLIMPSE_CHARS, Message, timeline
from review.views.guards import requires
from review.views.shortcuts import acted, unchanged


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
    row, status = _run(id), 200
    form = CancelForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            cancelling.cancel(request.actor, id, reason=form.cleaned_data["reason"])
            return acted()
        except NotAllowed as error:
            form.add_error(None, str(error))
            status = 409
    elif form.is_bound:
        status = 422
    dossier = _open(row)
    past = point_of_no_return(dossier.run.snapshot, dossier.run.policy)
    context = {"run": row, "dossier": dossier, "form": form, "past": past}
    return render(request, "run/cancel.html", context, status=status)


def _run(id: UUID) -> Run:
    return get_object_or_404(Run.objects.select_related("workflow"), id=id)


def _open(row: Run) -> Dossier:
    return Dossier(store.load_all([row])[0], clock.now())
