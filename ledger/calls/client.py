"""One attempt at a call, over HTTP or in Python."""

import logging
import re
import time
from collections.abc import Callable

from ledger.calls import http, oauth2, python, secrets
from ledger.calls.failures import NotSent
from ledger.policy.messages import PYTHON, Reply, Request
from ledger.policy.schema import Participant

logger = logging.getLogger(__name__)

TRACEPARENT = re.compile(r"[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}")


def obstacle(request: Request, participant: Participant) -> str | None:
    """Why this call could not be made, as a sentence, or None. It touches no network."""
    try:
        if request.method == PYTHON:
            python.find(request.url)
        else:
            _prepare(request, participant, set())
    except NotSent as error:
        reason = str(error)
        return f"{reason[0].upper()}{reason[1:]}."
    return None


def send(
    request: Request,
    participant: Participant,
    *,
    deadline: float,
    traceparent: str = "",
    on_late: Callable[[Reply], None] | None = None,
) -> Reply:
    """Make one attempt, ending by `deadline` on time.monotonic(). It never raises.

    A Python action that overruns goes on, and `on_late` is then called once with what it came to: as a rule
    on the action's thread, and possibly before this function has returned.
    """
    started = time.monotonic()
    try:
        if request.method == PYTHON:
            return python.run(request, started=started, deadline=deadline, on_late=on_late)
        return _send_http(request, participant, started=started, deadline=deadline, traceparent=traceparent)
    except NotSent as error:
        return Reply(problem=str(error), sent=False, seconds=time.monotonic() - started)
    except Exception as error:
        # Nobody can say how far it got, so it counts as sent. The message could quote a credential.
        logger.error("A call failed inside sagaops with %s", type(error).__name__)
        problem = f"the call failed inside sagaops ({type(error).__name__})"
        return Reply(problem=problem, seconds=time.monotonic() - started)


def _send_http(
    request: Request, participant: Participant, *, started: float, deadline: float, traceparent: str
) -> Reply:
    revealed: set[str] = set()
    outgoing, issuer = _prepare(request, participant, revealed)
    # A bad trace id is no reason to hold up a payment.
    if TRACEPARENT.fullmatch(traceparent):
        outgoing.set_header("traceparent", traceparent)
    if issuer:
        token = issuer.token(deadline)
        outgoing.set_header("Authorization", f"Bearer {token}")
    reply = http.exchange(outgoing, started=started, deadline=deadline)
    if issuer and reply.status == 401:
        issuer.forget(token)
    return secrets.conceal(reply, revealed)


def _prepare(
    request: Request, participant: Participant, revealed: set[str]
) -> tuple[http.Outgoing, oauth2.Client | None]:
    try:
        outgoing = http.compose(request.method, request.url, request.headers, request.body)
        for name, template in request.credentials.items():
            outgoing.set_header(name, secrets.reveal(template, revealed))
        return outgoing, oauth2.Client(participant.oauth2, revealed) if participant.oauth2 else None
    except UnicodeEncodeError:
        raise NotSent("the request holds text that is not valid Unicode") from None
