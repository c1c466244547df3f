"""The controls of halts and pauses, and the banners that say what is stopped."""

from collections.abc import Callable
from dataclasses import dataclass

from django.contrib import messages
from django.db.models import Model
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods, require_safe

from ledger.access.gate import ActorRequest
from ledger.access.roles import EVERYONE, MAY_STOP
from ledger.models import Participant, Workflow
from ledger.stops import halts, pauses
from review.views.guards import requires
from review.views.reasons import Question, ask_reason


@dataclass(frozen=True)
class Switch:
    model: type[Model]
    throw: Callable[..., object]
    verb: str
    consequence: str
    done: str
    stops: bool


HALT = Switch(
    Workflow,
    halts.halt,
    "Halt",
    "New runs stay queued until someone lifts the halt. Runs that have started go on. "
    "Every page will show your reason.",
    "is halted",
    stops=True,
)
UNHALT = Switch(
    Workflow,
    halts.unhalt,
    "Lift the halt on",
    "Its queued runs start at once, oldest first. Unknown outcomes are counted afresh toward the next halt.",
    "starts runs again",
    stops=False,
)
PAUSE = Switch(
    Participant,
    pauses.pause,
    "Pause",
    "Calls to it wait, in every workflow, until someone lifts the pause. They use no retries. "
    "Every page will show your reason.",
    "is paused",
    stops=True,
)
UNPAUSE = Switch(
    Participant,
    pauses.unpause,
    "Lift the pause on",
    "The calls that wait for it are sent at once, or as fast as its rate allows.",
    "is called again",
    stops=False,
)


@requires(*MAY_STOP)
@require_http_methods(["GET", "POST"])
def throw(request: ActorRequest, name: str, switch: Switch) -> HttpResponse:
    get_object_or_404(switch.model, name=name)

    def act(reason: str) -> None:
        switch.throw(request.actor, name, reason=reason)
        messages.success(request, f"{name} {switch.done}.")

    return ask_reason(
        request, Question(f"{switch.verb} {name}", switch.consequence, danger=switch.stops), act
    )


@requires(*EVERYONE)
@require_safe
def banners(request: ActorRequest) -> HttpResponse:
    return render(request, "components/banners.html")
