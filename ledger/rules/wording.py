"""What a case says: what was heard, what that means, and what was done. It holds no customer data."""

from ledger.policy.durations import humanize
from ledger.policy.messages import Reply
from ledger.policy.schema import Kind, Step
from ledger.rules.snapshot import Operation
from ledger.rules.states import Verdict
from ledger.rules.terms import Terms

# How `ledger.calls` begins its account of a timeout.
TIMED_OUT = "no answer in "
ANSWERS = {
    Verdict.BUSY: "{system} was busy ({status})",
    Verdict.REFUSED: "{system} refused it ({status})",
    Verdict.PENDING: "{system} accepted it ({status}), and has yet to confirm it",
    Verdict.UNKNOWN: "{system} answered {status}, which proves nothing either way",
    Verdict.DONE: "{system} answered {status}",
}


def sentence(clause: str) -> str:
    return f"{clause[:1].upper()}{clause[1:]}."


def of_reply(terms: Terms, reply: Reply, verdict: Verdict) -> str:
    """A clause, such as "payments did not answer within 10 s"."""
    if reply.status is not None:
        return ANSWERS[verdict].format(system=terms.system, status=reply.status)
    if not reply.sent:
        return f"nothing could be sent to {terms.system} ({reply.problem})"
    if reply.problem.startswith(TIMED_OUT):
        return f"{terms.system} did not answer within {humanize(terms.timeout)}"
    return f"{terms.system} gave no usable answer ({reply.problem})"


def of_lookup(terms: Terms, verdict: Verdict) -> str:
    found = "no trace of it" if verdict is Verdict.ABSENT else f"it {verdict}"
    return f"a lookup at {terms.system} found {found}"


def unknown(terms: Terms, operation: Operation) -> str:
    sentences = [sentence(operation.heard), sentence(f"{terms.noun} may have gone through")]
    if operation.looked_up_at:
        sentences.append("Looking it up did not settle that.")
    if (sent := len(operation.arrivals)) > 1:
        sentences.append(f"It was sent {sent} times, under the same key.")
    elif terms.kind is Kind.DO:
        sentences.append("Nothing was repeated or undone.")
    else:
        sentences.append("It was not repeated.")
    return " ".join(sentences)


def failed(terms: Terms, operation: Operation) -> str:
    attempts = len(operation.attempts_under_key)
    after = f" after {attempts} attempts" if attempts > 1 else ""
    return sentence(f"{terms.noun} failed{after}: {operation.heard}")


def no_return(step: Step) -> str:
    return f"The {step.name} step cannot be undone, so nothing was undone."


def happened_after_all(terms: Terms, heard: str, waived_by: str) -> str:
    was = f"waived by {waived_by}" if waived_by else "taken not to have happened"
    return sentence(f"{terms.noun} had been {was}, but it went through: {heard}")


def arrived_after_all(terms: Terms) -> str:
    return sentence(f"{terms.noun} had been taken not to have happened, but it reached {terms.system}")


def not_done_after_all(terms: Terms, heard: str) -> str:
    return sentence(f"{terms.noun} had been taken as done, but {heard}")


def doubled(terms: Terms) -> str:
    return sentence(f"{terms.noun} may have taken effect twice: one attempt reached {terms.system} late")
