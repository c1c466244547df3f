"""The case page, and the dialogs in which a person acts on it."""

from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods, require_safe

from ledger import clock, store
from ledger.access.gate import ActorRequest, admit
from ledger.access.roles import STAFF, Role
from ledger.api.problems import Problem
from ledger.rules.decisions import NotAllowed
from ledger.rules.events import EventKind
from review import actions
from review.casework.casefile import CaseFile
from review.casework.dossier import Dossier, stamp
from review.casework.forms import FORMS, ActionForm, Seen
from review.casework.timeline import Moment, timeline
from review.models import Case
from review.options import ACTIONS, Desk, roles_for
from review.views.guards import requires
from review.views.shortcuts import acted, unchanged

NOT_NEWS = (EventKind.LOOKUP_ASKED, EventKind.RETRY_ASKED, EventKind.ESCALATED)


@requires(*STAFF)
@require_safe
def case(request: ActorRequest, id: UUID) -> HttpResponse:
    found, now = _case(id), clock.now()
    until = request.GET.get("until", "")
    expired = until.isdecimal() and float(until) < now.timestamp()
    if request.GET.get("seen") == stamp(found.run, now) and not expired:
        return unchanged()
    context = _context(_open(request, found))
    return render(request, "case/case.html#case" if request.htmx else "case/case.html", context)


@requires(Role.OPERATOR, Role.ADMIN)
@require_http_methods(["GET", "POST"])
def act(request: ActorRequest, id: UUID, action: str) -> HttpResponse:
    """GET draws an action's dialog. POST takes the action, or draws it again with all that was typed."""
    if action not in ACTIONS:
        raise Http404
    admit(request, request.actor, roles_for(action))
    typed = (request.POST if request.method == "POST" else request.GET).dict()
    seen, file = _seen(typed), _open(request, _case(id))
    submitted = request.method == "POST" and "redraw" not in typed
    refusal, status = "", 200
    form = _form(file, action, typed, bound=submitted and not _is_stale(file, action, seen))

    if submitted and (file.options[action].refusal or not form.is_bound):
        status = 409
    elif submitted and not form.is_valid():
        status = 422
    elif submitted:
        try:
            version = None if action == "note" else seen.accepted_version
            actions.perform(request.actor, id, form.intent(), version=version)
            return acted()
        except ValidationError as error:
            refusal, status = " ".join(error.messages), 422
        except NotAllowed as error:  # Perhaps the case changed just now, so it is read again.
            refusal, status = "" if isinstance(error, actions.Stale) else str(error), 409
            file = _open(request, _case(id))
            form = _form(file, action, typed, bound=False)

    button = file.buttons[action]
    context = _context(file) | {
        "form": form,
        "button": button,
        "plan": file.plan(file.options[action].plan),
        "refusal": button.refusal or refusal,
        "seen": seen.cleaned_data,
        "changes": _changes(file.dossier, seen) if _has_moved(file, action, seen) else None,
        "reviewed": not _is_stale(file, action, seen),
    }
    return render(request, "case/action.html", context, status=status)


@requires(Role.OPERATOR, Role.ADMIN)
@require_safe
def news(request: ActorRequest, id: UUID) -> HttpResponse:
    """Polled from inside an open form, which it leaves as it is."""
    found, seen = _case(id), _seen(request.GET.dict())
    if found.version == seen.accepted_version:
        return unchanged()
    dossier = Dossier(store.load_all([found.run])[0], clock.now())
    return render(request, "case/action.html#news", {"changes": _changes(dossier, seen)})


def _case(id: UUID) -> Case:
    """With its run, in one statement, so that the two agree."""
    return get_object_or_404(Case.objects.select_related("run__workflow"), id=id)


def _open(request: ActorRequest, found: Case) -> CaseFile:
    return CaseFile(Desk(request.user, found, store.load_all([found.run])[0], clock.now()))


def _context(file: CaseFile) -> dict[str, Any]:
    return {"file": file, "case": file.case, "dossier": file.dossier, "run": file.dossier.row}


def _form(file: CaseFile, action: str, typed: dict[str, str], *, bound: bool) -> ActionForm:
    return FORMS.get(action, ActionForm)(file, action, typed, bound=bound)


def _seen(typed: dict[str, str]) -> Seen:
    seen = Seen(typed)
    if not seen.is_valid():
        raise Problem.invalid(*((name, str(errors[0])) for name, errors in seen.errors.items()))
    return seen


def _has_moved(file: CaseFile, action: str, seen: Seen) -> bool:
    """A note makes as much sense after a change as before it."""
    return action != "note" and seen.cleaned_data["version"] != file.case.version


def _is_stale(file: CaseFile, action: str, seen: Seen) -> bool:
    return action != "note" and seen.accepted_version != file.case.version


def _changes(dossier: Dossier, seen: Seen) -> list[Moment]:
    since = timeline(dossier.row.id, dossier.redactor, after=seen.cleaned_data["seq"], up_to=dossier.row.seq)
    return [moment for moment in since.moments if moment.entry.kind not in NOT_NEWS]
