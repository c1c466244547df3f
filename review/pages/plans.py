"""The calls that an action would make, as a dialog lists them."""

from dataclasses import dataclass
from typing import Self

from ledger.policy.money import Money
from ledger.redaction import Business, Redactor
from ledger.rules.events import Payload
from ledger.rules.preview import PlannedCall, Preview, phrase_of
from ledger.rules.wording import listed, sentence
from review.pages.payloads import Message


@dataclass(frozen=True)
class ShownCall:
    """One call, or those of a list's items, of which it shows the first."""

    words: str
    key: str
    line: str
    message: Message | None  # None where there is only a template, which needs an answer still to come.
    first: str  # The item that it shows, if it stands for several.
    at_once: int
    amount: Money | None
    may_be_replayed: bool

    @classmethod
    def of(cls, alike: list[PlannedCall], redactor: Redactor, business: Business) -> Self:
        call, mask = alike[0], redactor.text
        request, message = call.request, None
        if request and (request.headers or request.body):
            message = Message.of(redactor.payload(Payload.of_request(request)))
        return cls(
            sentence(mask(phrase_of(alike))),
            mask(call.key),
            mask(f"{request.method} {request.url}")
            if request
            else business.words(call.declared.call.manual or "", *call.declared.id),
            message,
            call.declared.name if len(alike) > 1 else "",
            sum(each.turn == call.turn for each in alike),
            moved_by(call, business),
            any(each.may_be_replayed for each in alike),
        )


def moved_by(call: PlannedCall, business: Business) -> Money | None:
    request = call.request
    is_rendered = request and (request.headers or request.body)
    return business.moved_by(call.declared, request if is_rendered else None)


@dataclass(frozen=True)
class Plan:
    turns: list[list[ShownCall]]  # Those of one turn go together.
    count: int
    is_conditional: bool  # Some of them may turn out not to apply.
    is_open_ended: bool  # A list is still to come, so nobody can count.
    state: str
    why: str  # It stops again, if it does.

    @classmethod
    def of(cls, preview: Preview, redactor: Redactor, business: Business) -> Self:
        return cls(
            [[ShownCall.of(alike, redactor, business) for alike in turn] for turn in preview.turns()],
            sum(not call.declared.step.waits for call in preview.calls),
            any(call.conditional and not call.declared.step.waits for call in preview.calls),
            any(call.unlisted for call in preview.calls),
            preview.state,
            preview.cause.summary if preview.cause else "",
        )


def money_in_words(preview: Preview, business: Business) -> str:
    """Such as "The undo of charge is for 49.00 EUR." Empty if no call is known to be for the run's amount."""
    titles = [call.declared.noun for call in preview.calls if moved_by(call, business)]
    verb = "is" if len(titles) == 1 else "are each"
    return sentence(f"{listed(titles)} {verb} for {business.amount}") if titles else ""
