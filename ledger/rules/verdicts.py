"""What an answer proves."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from ledger.policy.expressions import MissingValue, evaluate
from ledger.policy.messages import Reply
from ledger.policy.schema import Answers, Lookup
from ledger.policy.values import parse_answer
from ledger.rules.states import Verdict

BUSY = frozenset({401, 429})
REFUSED = frozenset({400, 402, 403, 404, 405, 406, *range(410, 418), 422})
DECLARABLE = (Verdict.DONE, Verdict.PENDING, Verdict.BUSY, Verdict.REFUSED, Verdict.UNKNOWN)
FINDINGS = (Verdict.DONE, Verdict.ABSENT, Verdict.REFUSED, Verdict.PENDING)
# How `ledger.calls` reports what a Python lookup returned or raised.
PYTHON_FINDINGS = {200: Verdict.DONE, 404: Verdict.ABSENT, 422: Verdict.REFUSED}
# A participant cannot park a run for longer than this with one header.
LONGEST_RETRY_AFTER = timedelta(days=1)


class Answer:
    """A reply, as tests and `output` see it."""

    def __init__(self, reply: Reply, scope: Mapping[str, Any]) -> None:
        self.reply = reply
        try:
            self.body, self.readable = parse_answer(reply.body), True
        except ValueError:
            self.body, self.readable = None, False
        self.scope = {**scope, "status": reply.status, "headers": reply.headers, "body": self.body}

    def claims(self, tests: Mapping[Verdict, str]) -> list[Verdict] | None:
        """The verdicts whose tests hold; None if one of them could not be run."""
        if not self.readable and any("body" in test for test in tests.values()):
            return None
        try:
            return [verdict for verdict, test in tests.items() if holds(evaluate(test, self.scope))]
        except MissingValue:
            return None


def holds(value: Any) -> bool:
    """Truth as JMESPath has it, where zero is true."""
    return value is not False and (bool(value) or isinstance(value, int | float))


def judge(answer: Answer, *declared: Answers) -> Verdict:
    """Judge an attempt by what is declared, the most particular first, and then by the defaults."""
    status = answer.reply.status
    if status is None:
        return Verdict.UNKNOWN if answer.reply.sent else Verdict.BUSY

    tests: dict[Verdict, str] = {}
    listed = None
    for answers in reversed(declared):
        for verdict in DECLARABLE:
            rule = getattr(answers, verdict)
            if isinstance(rule, str):
                tests[verdict] = rule
            elif rule is not None:
                tests.pop(verdict, None)
                listed = verdict if status in rule else listed

    # A status that is declared to mean "not done" needs no body, and no test may turn it into anything else.
    claims = answer.claims(tests)
    if listed and listed is not Verdict.DONE:
        return listed if not claims or claims == [listed] else Verdict.UNKNOWN
    if claims is None or len(claims) > 1:
        return Verdict.UNKNOWN
    if claims:
        return claims[0]
    if Verdict.DONE in tests and 200 <= status < 300:
        return Verdict.UNKNOWN
    return listed or by_default(status)


def by_default(status: int) -> Verdict:
    if 200 <= status < 300:
        return Verdict.PENDING if status == 202 else Verdict.DONE
    if status in BUSY:
        return Verdict.BUSY
    return Verdict.REFUSED if status in REFUSED else Verdict.UNKNOWN


def judge_lookup(answer: Answer, lookup: Lookup) -> Verdict:
    status = answer.reply.status
    if status is None:
        return Verdict.UNKNOWN
    tests = {verdict: test for verdict in FINDINGS if (test := getattr(lookup, verdict))}
    if lookup.python and not (tests and status == 200):
        return PYTHON_FINDINGS.get(status, Verdict.UNKNOWN)
    claims = answer.claims(tests) if 200 <= status < 300 or status == 404 else None
    return claims[0] if claims and len(claims) == 1 else Verdict.UNKNOWN


def retry_after(reply: Reply, now: datetime) -> timedelta:
    header = reply.headers.get("retry-after", "").strip()
    with suppress(ValueError, TypeError, OverflowError):
        wait = timedelta(seconds=int(header)) if header.isdigit() else parsedate_to_datetime(header) - now
        return min(wait, LONGEST_RETRY_AFTER)
    return timedelta()
