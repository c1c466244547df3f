"""A draft as a whole: beginning one, its source, catching up with a later version, and publishing."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from ledger.access.gate import ActorRequest
from ledger.access.roles import Role
from ledger.api.problems import Problem
from ledger.commands.publishing import Outdated
from ledger.models import PolicyVersion
from ledger.policy.conductor import CannotImport
from ledger.policy.merge import Clash, merge
from ledger.policy.problems import PolicyError
from review.models import Draft
from review.policies import drafts
from review.policies.imports import ConductorAnswersForm, ConductorFilesForm, NewWorkflowForm, UploadForm
from review.policies.parts import validate_name
from review.views.editor import about
from review.views.guards import requires
from review.views.workflows import ReasonForm

get_or_post = require_http_methods(["GET", "POST"])
KEEP = [("mine", "Keep mine"), ("theirs", "Take theirs"), ("both", "Keep both, theirs first")]


class SourceForm(forms.Form):
    source = forms.CharField(strip=False, required=False)
    based_on = forms.IntegerField(min_value=0, max_value=2**31 - 1)
    revision = forms.CharField()


@requires(Role.ADMIN)
@get_or_post
def new(request: ActorRequest) -> HttpResponse:
    form = NewWorkflowForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return _begin(request, form.cleaned_data["name"], form.source(), part="new")
    return _form_page(request, "workflows/new.html", form)


@requires(Role.ADMIN)
@get_or_post
def upload(request: ActorRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        return _begin(request, *form.cleaned_data["file"], part="upload")
    return _form_page(request, "workflows/upload.html", form)


@requires(Role.ADMIN)
@get_or_post
def conductor(request: ActorRequest) -> HttpResponse:
    form = (
        ConductorFilesForm(request.POST, request.FILES) if request.method == "POST" else ConductorFilesForm()
    )
    if form.is_valid():
        return _form_page(request, "workflows/questions.html", ConductorAnswersForm(*form.texts()))
    return _form_page(request, "workflows/conductor.html", form)


@requires(Role.ADMIN)
@require_POST
def conductor_answers(request: ActorRequest) -> HttpResponse:
    given = request.POST
    try:
        form = ConductorAnswersForm(given.get("workflow", ""), given.get("compensation", ""), given)
    except CannotImport as refusal:
        raise Problem(422, str(refusal)) from None
    if form.is_valid():
        return _begin(request, form.cleaned_data["name"], form.source, part="conductor")
    return _form_page(request, "workflows/questions.html", form)


@requires(Role.ADMIN)
@get_or_post
def source(request: ActorRequest, name: str) -> HttpResponse:
    if request.method == "GET":
        draft = drafts.opened(request.actor, name)
        shown = {"text": draft.source, "based_on": draft.based_on}
        return render(request, "workflows/source.html", about(draft) | shown)
    form = SourceForm(request.POST)
    try:
        validate_name(name)
    except forms.ValidationError:
        raise Http404 from None
    if not form.is_valid():
        raise Problem(422, "This form is incomplete. Reload the page.")
    given = form.cleaned_data
    return _replace(request, name, given["source"], given["based_on"], given["revision"], part="source")


@requires(Role.ADMIN)
@require_POST
def check_source(request: ActorRequest, name: str) -> HttpResponse:
    """Nothing is stored."""
    checked = drafts.check(name, request.POST.get("source", ""))
    return render(request, "workflows/source.html#problems", {"checked": checked})


@requires(Role.ADMIN)
@get_or_post
def publish(request: ActorRequest, name: str) -> HttpResponse:
    form, status, stale = ReasonForm(request.POST if request.method == "POST" else None), 200, False
    if form.is_valid():
        revision, reason = request.POST.get("revision", ""), form.cleaned_data["reason"]
        try:
            published = drafts.publish(request.actor, name, revision=revision, reason=reason)
        except (Outdated, drafts.ChangedElsewhere) as refusal:
            status, stale = 409, isinstance(refusal, drafts.ChangedElsewhere)
        except PolicyError:
            status = 422  # The page lists the errors.
        else:
            number = published.policy.version
            done = f"Published version {number}. New runs use it; those that have started keep their own."
            messages.success(request, done if published.created else f"No change from version {number}.")
            return redirect("workflow", name)
    elif form.is_bound:
        status = 422
    return _publish_page(request, name, form, status=status, stale=stale)


@requires(Role.ADMIN)
@require_POST
def catch_up(request: ActorRequest, name: str) -> HttpResponse:
    draft, latest = drafts.opened(request.actor, name), drafts.latest_of(name)
    reason = ReasonForm(initial={"reason": request.POST.get("reason", "")})
    seen = request.POST.get("revision"), request.POST.get("version")
    if not latest or latest.version == draft.based_on or seen != (draft.revision, str(latest.version)):
        return _publish_page(request, name, reason, status=409, stale=True)
    merged = ""
    for index, piece in enumerate(_pieces(draft, latest)):
        if isinstance(piece, Clash):
            kept = {"mine": piece.mine, "theirs": piece.theirs, "both": piece.theirs + piece.mine}
            if (choice := request.POST.get(f"clash-{index}", "")) not in kept:
                return _publish_page(request, name, reason, status=422)
            piece = kept[choice]
        merged += piece
    drafts.catch_up(request.actor, name, revision=draft.revision, version=latest.version, merged=merged)
    messages.success(request, f"Your draft now builds on version {latest.version}. It is not published yet.")
    return _publish_page(request, name, reason)


@requires(Role.ADMIN)
@require_POST
def discard(request: ActorRequest, name: str) -> HttpResponse:
    drafts.discard(request.actor, name, revision=request.POST.get("revision", ""))
    messages.success(request, f"Discarded your draft of {name}.")
    return redirect("workflow", name) if drafts.latest_of(name) else redirect("workflows")


def _form_page(request: ActorRequest, template: str, form: forms.Form) -> HttpResponse:
    return render(request, template, {"form": form}, status=422 if form.errors else 200)


def _begin(request: ActorRequest, name: str, text: str, *, part: str) -> HttpResponse:
    latest = drafts.latest_of(name)
    return _replace(request, name, text, latest.version if latest else 0, None, part=part)


def _replace(
    request: ActorRequest, name: str, text: str, based_on: int, revision: str | None, *, part: str
) -> HttpResponse:
    """Make `text` the draft, if that is at the `revision` its author saw. None expects there to be no draft.

    Otherwise the text comes back in the source editor, unsaved.
    """
    try:
        with drafts.editing(request.actor, name, based_on=based_on, part=part) as draft:
            if draft.pk if revision is None else revision != draft.revision:
                raise drafts.ChangedElsewhere
            # An older tab's text goes back to its own base, or it would silently undo what was merged since.
            draft.source, draft.based_on = text, based_on
    except (PolicyError, drafts.ChangedElsewhere) as refusal:
        draft = drafts.opened(request.actor, name, based_on=based_on)
        refused = refusal.problems if isinstance(refusal, PolicyError) else []
        shown = {"text": text, "based_on": based_on, "refused": refused, "is_stale": not refused}
        return render(
            request, "workflows/source.html", about(draft, text) | shown, status=422 if refused else 409
        )
    messages.success(
        request, "Saved your draft." if draft.pk else "That is the same as the published version."
    )
    return redirect("draft_source" if part == "source" else "draft", name)


def _pieces(draft: Draft, latest: PolicyVersion) -> list[str | Clash]:
    base = drafts.base_of(draft)
    return merge(base.source if base else "", draft.source, latest.source)


def _publish_page(
    request: ActorRequest, name: str, form: ReasonForm, *, status: int = 200, stale: bool = False
) -> HttpResponse:
    draft = drafts.opened(request.actor, name)
    shown = {**about(draft), "form": form, "is_stale": stale}
    if not shown["is_outdated"]:
        return render(request, "workflows/publish.html", shown, status=status)
    pieces = enumerate(_pieces(draft, shown["latest"]))
    shown |= {
        "since": PolicyVersion.objects.filter(workflow=name, version__gt=draft.based_on)
        .defer("source", "document")
        .order_by("version"),
        "clashes": [(index, piece) for index, piece in pieces if isinstance(piece, Clash)],
        "keep": KEEP,
        "was_refused": status == 409,
    }
    return render(request, "workflows/conflict.html", shown, status=status)
