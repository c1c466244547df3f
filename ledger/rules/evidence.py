"""Fold what a participant says (an answer, a lookup's result, a callback) into a snapshot."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any

from ledger.policy.expressions import pick
from ledger.policy.messages import Reply
from ledger.policy.schema import Kind, Policy, Target
from ledger.rules import restore, wording
from ledger.rules.advance import Errand
from ledger.rules.causes import CauseKind
from ledger.rules.events import EventKind, Payload
from ledger.rules.reviews import ask_person, facts_changed
from ledger.rules.scope import resource_of, scope_of
from ledger.rules.snapshot import DOUBTFUL, Attempt, Operation, Snapshot
from ledger.rules.states import Source, Verdict
from ledger.rules.terms import Terms
from ledger.rules.verdicts import Answer, judge, judge_lookup, retry_after


def hear(
    run: Snapshot,
    policy: Policy,
    errand: Errand,
    reply: Reply,
    *,
    began: datetime,
    now: datetime,
    paused: bool = False,
) -> None:
    """Record what an errand came to, however late. `paused`: its participant is, so `busy` costs no retry."""
    with _weighing(run, policy, errand.terms, now) as finding:
        answer = Answer(reply, scope_of(run, finding.operation))
        if errand.attempt is None:
            finding.look_up(errand, answer, began)
        else:
            finding.answer(errand.attempt, answer, began, paused)


def hear_callback(
    run: Snapshot,
    policy: Policy,
    terms: Terms,
    *,
    issue: int,
    done: bool,
    output: Any,
    body: bytes,
    now: datetime,
) -> None:
    with _weighing(run, policy, terms, now) as finding:
        # After a restore, word of an undo can come while its step is in doubt. The undo's turn will come.
        if finding.record.operation(terms.kind) or finding.record.do.done:
            finding.callback(issue, done, output)
        verdict = Verdict.DONE if done else Verdict.REFUSED
        finding.journal(EventKind.CALLBACK, Payload(body=body), verdict=verdict)


def is_outage(terms: Terms, reply: Reply) -> bool:
    """Whether a reply counts toward pausing its participant (rule 14)."""
    if reply.status is not None and 200 <= reply.status < 300:
        return False
    return judge(Answer(reply, {}), *terms.answers) is Verdict.BUSY


@contextmanager
def _weighing(run: Snapshot, policy: Policy, terms: Terms, now: datetime) -> Iterator["Finding"]:
    finding = Finding(run, terms, now)
    before = finding.facts()
    yield finding
    if finding.surprise:  # Rule 8.
        ask_person(run, terms.cause(CauseKind.LATE_EVIDENCE, finding.surprise), now)
    elif finding.facts() != before:
        facts_changed(run)
    restore.widen(run, policy, now)


class Finding:
    """One piece of evidence, being weighed against what is known of one operation."""

    def __init__(self, run: Snapshot, terms: Terms, now: datetime) -> None:
        self.run, self.terms, self.now = run, terms, now
        self.record = run.steps[terms.step.name]
        # After a restore, an undo that was only presumed may have been withdrawn while this was on its way.
        self.operation = self.record.operation(terms.kind) or Operation(terms.kind, outcome="failed")
        self.surprise = ""  # Set if the evidence goes against something that was settled.

    def facts(self) -> tuple[object, ...]:
        return self.record.state, self.operation.outcome, self.operation.in_doubt, self.operation.was_pending

    def journal(self, kind: EventKind, payload: Payload, **data: Any) -> None:
        terms = self.terms
        if self.surprise:
            data["contradicts"] = True
            if terms.kind is not Kind.DO:
                self.record.reverse = self.operation
        self.run.record(
            kind,
            self.now,
            step=terms.step.name,
            operation=terms.kind,
            payload=payload,
            participant=terms.participant,
            **data,
        )

    def answer(self, index: int, answer: Answer, began: datetime, paused: bool) -> None:
        terms, operation, reply = self.terms, self.operation, answer.reply
        attempt = operation.attempts[index]
        earlier, lease = attempt.verdict, attempt.ends_at
        verdict = judge(answer, *terms.answers)
        heard = wording.of_reply(terms, reply, verdict)

        # Rule 7's wait covers a request that left within its lease, however late its worker reports.
        left = self.now if reply.sent_in is None else began + timedelta(seconds=reply.sent_in)
        may_have_landed = verdict in (Verdict.DONE, Verdict.PENDING) or (
            verdict is Verdict.UNKNOWN and left > lease
        )
        if earlier is None or may_have_landed:
            attempt.ends_at = self.now if earlier is None else max(lease, self.now)

        if earlier in DOUBTFUL:
            attempt.verdict = verdict
            repeated = len(operation.attempts) > 1 and verdict not in (Verdict.BUSY, Verdict.REFUSED)
            if repeated and not terms.key_covers(operation, left):
                self._suspect_duplicate(attempt)
            self._weigh(verdict, answer, heard, paused)
        elif verdict is Verdict.DONE or (may_have_landed and (earlier is Verdict.ABSENT or left > lease)):
            attempt.verdict = verdict
            self._revive(attempt)
            self._weigh(verdict, answer, heard, paused)

        self.journal(
            EventKind.ANSWERED,
            Payload.of_reply(reply),
            attempt=index + 1,
            verdict=verdict,
            heard=reply.problem or f"{terms.system} answered {reply.status}",
            ms=round(reply.seconds * 1000),
            **({"late": True} if earlier else {}),
        )

    def _weigh(self, verdict: Verdict, answer: Answer, heard: str, paused: bool) -> None:
        operation, terms = self.operation, self.terms
        if verdict is Verdict.DONE:
            self._confirm(Source.ANSWER, _output(terms.call, answer), heard)
        elif verdict in DOUBTFUL:
            if verdict is Verdict.PENDING:
                operation.was_pending, operation.accepted = True, answer.body
            if not operation.outcome:
                operation.heard = heard
                operation.not_before = self.now + max(
                    retry_after(answer.reply, self.now), terms.backoff(operation)
                )
                operation.early_lookups = operation.quiet_lookups = 0
            elif operation.done and verdict is Verdict.PENDING:  # Its callback came first.
                self._keep_output(_output(terms.call, answer))
        elif not operation.outcome:
            self._nothing_happened(verdict, Source.ANSWER, heard, retry_after(answer.reply, self.now), paused)
        elif operation.source is Source.ATTESTATION and operation.done and not self._live_attempts():
            self._refute(Source.ANSWER, verdict, heard)

    def look_up(self, errand: Errand, answer: Answer, sent_at: datetime) -> None:
        terms, operation, reply = self.terms, self.operation, answer.reply
        lookup = terms.call.lookup
        assert lookup is not None, "the errand was made from these terms"
        verdict = judge_lookup(answer, lookup)
        if operation.lookups_asked == errand.serves:
            operation.lookups_asked = 0

        # What it did not find says nothing about an attempt, or a settlement, that came after it was sent.
        since = [attempt.started_at for attempt in operation.attempts] + [operation.settled_at or sent_at]
        current = errand.issue == operation.issue and max(since) <= sent_at
        quiet = current and terms.is_quiet(operation, sent_at)
        operation.looked_up_at = self.now
        if quiet:
            operation.quiet_lookups += 1
        else:
            operation.early_lookups += 1

        heard = wording.of_lookup(terms, verdict)
        if verdict is Verdict.DONE:
            self._confirm(
                Source.LOOKUP, _output(terms.call if lookup.output is None else lookup, answer), heard
            )
        elif current:
            self._weigh_lookup(verdict, heard, quiet)

        self.journal(
            EventKind.LOOKED_UP,
            Payload.of_reply(reply, request=Payload.of_request(errand.request).head),
            verdict=verdict,
            heard=reply.problem or f"{terms.system} answered {reply.status}",
            quiet=quiet,
            ms=round(reply.seconds * 1000),
        )

    def _weigh_lookup(self, verdict: Verdict, heard: str, quiet: bool) -> None:
        operation = self.operation
        if operation.in_doubt:
            if verdict is Verdict.PENDING:
                operation.was_pending = True
            elif (verdict is Verdict.ABSENT and quiet) or (
                verdict is Verdict.REFUSED and (quiet or operation.sent_once)
            ):
                # Of several attempts, there is no telling which was refused and which never arrived.
                operation.rule_out(verdict if operation.sent_once else Verdict.ABSENT)
                self._nothing_happened(verdict, Source.LOOKUP, heard)
        elif operation.done:
            # Once its undo has begun, a step should look gone; and a participant may forget an old key.
            attested = operation.source is Source.ATTESTATION
            gone = verdict is Verdict.REFUSED or (verdict is Verdict.ABSENT and quiet and attested)
            by_hand = attested and not self._live_attempts()  # So not under the key that was looked up.
            if gone and not by_hand and operation is self.record.latest:
                self._refute(Source.LOOKUP, verdict, heard)
        elif verdict is Verdict.PENDING and operation.attempts:
            attempt = operation.attempts[-1]
            attempt.verdict, attempt.ends_at, operation.was_pending = Verdict.PENDING, self.now, True
            operation.heard, operation.quiet_lookups = heard, 0
            self._revive(attempt)

    def callback(self, issue: int, done: bool, output: Any) -> None:
        operation, terms = self.operation, self.terms
        heard = f"{terms.system} called back to say that it was {'done' if done else 'refused'}"
        attempts = [attempt for attempt in operation.attempts if attempt.issue == issue]
        if done:
            given_up = issue < operation.issue and all(each.verdict is not Verdict.DONE for each in attempts)
            if attempts and given_up:  # A key that was reissued as refused took effect after all.
                attempts[-1].verdict = Verdict.DONE
                self._revive(attempts[-1])
            if output is None and operation.accepted is not None:
                scope = {**scope_of(self.run, operation), "body": operation.accepted}
                output = operation.accepted if terms.call.output is None else pick(terms.call.output, scope)
            self._confirm(Source.CALLBACK, output, heard)
            return

        # Rule 6: with several attempts about, there is no telling which of them this speaks for.
        arrivals = operation.arrivals
        if issue != operation.issue or any(attempt.verdict is Verdict.REFUSED for attempt in arrivals):
            return
        if operation.in_doubt and operation.sent_once:
            operation.rule_out(Verdict.REFUSED)
            self._nothing_happened(Verdict.REFUSED, Source.CALLBACK, heard)
        elif operation.done and arrivals:
            self._refute(Source.CALLBACK, Verdict.REFUSED if operation.sent_once else Verdict.UNKNOWN, heard)

    def _live_attempts(self) -> list[Attempt]:
        return [each for each in self.operation.attempts if each.verdict in (*DOUBTFUL, Verdict.DONE)]

    def _confirm(self, source: Source, output: Any, heard: str) -> None:
        operation, record = self.operation, self.record
        if not operation.done:
            expected = operation.in_doubt or any(each.verdict is Verdict.DONE for each in operation.attempts)
            if record.waived_by or not expected:
                self.surprise = self.surprise or wording.happened_after_all(
                    self.terms, heard, record.waived_by
                )
                restore.reopen(self.run, operation)
            record.waived_by, operation.heard = "", heard
            operation.settle("done", source, self.now)
        elif operation.source is Source.ATTESTATION and self._live_attempts():
            # With none, it was done by hand: an attempt that surfaces later must count as a second effect.
            operation.source = source
        self._keep_output(output)

    def _keep_output(self, output: Any) -> None:
        """The first word on a value stands, since later calls may have used it; later ones only add."""
        record = self.record
        if self.operation.kind is not Kind.DO:
            return
        if record.output is None:
            record.output = output
        elif isinstance(record.output, dict) and isinstance(output, dict):
            record.output = output | record.output
        record.resource = record.resource or resource_of(self.run, self.terms.step)

    def _nothing_happened(
        self,
        verdict: Verdict,
        source: Source,
        heard: str,
        wait: timedelta = timedelta(),
        paused: bool = False,
    ) -> None:
        """Rule 3, for one attempt that is known to have done nothing."""
        operation, terms = self.operation, self.terms
        operation.not_before = self.now + max(wait, terms.backoff(operation))
        if operation.in_doubt:  # Rule 6: it speaks for its own attempt only.
            if paused and verdict is Verdict.BUSY:
                operation.retries_used = max(operation.retries_used - 1, 0)
            return
        operation.heard = heard
        if verdict is Verdict.REFUSED or self.run.in_review:
            operation.settle("failed", source, self.now)
        elif paused:
            return
        elif operation.retries_used < terms.retries:
            operation.retries_used += 1
        else:
            operation.settle("failed", source, self.now)

    def _revive(self, attempt: Attempt) -> None:
        """An attempt that was ruled out turns out to have reached the participant."""
        operation = self.operation
        if not operation.done:
            operation.unsettle()
            if not self.record.waived_by:
                self.surprise = wording.arrived_after_all(self.terms)
        self._suspect_duplicate(attempt, by_hand=operation.done and operation.source is Source.ATTESTATION)

    def _suspect_duplicate(self, attempt: Attempt, *, by_hand: bool = False) -> None:
        if by_hand or any(other is not attempt for other in self._live_attempts()):
            self.operation.duplicate = True
            self.surprise = wording.doubled(self.terms)

    def _refute(self, source: Source, verdict: Verdict, heard: str) -> None:
        """An operation that was taken as done turns out not to be, or may not be."""
        operation, record = self.operation, self.record
        for attempt in self._live_attempts():
            attempt.verdict = verdict
        if operation is record.latest:
            operation.heard = heard
            if verdict is Verdict.UNKNOWN:
                operation.unsettle()
            else:
                operation.settle("failed", source, self.now)
            if operation.kind is Kind.DO:
                record.output, record.resource = None, ""
        if not record.waived_by:
            self.surprise = wording.not_done_after_all(self.terms, heard)


def _output(target: Target, answer: Answer) -> Any:
    return answer.body if target.output is None else pick(target.output, answer.scope)
