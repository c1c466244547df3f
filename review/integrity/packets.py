"""A run's evidence packet: what it takes to show what happened, and to check that with no database."""

import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal
from uuid import UUID

from django.db import transaction
from django.shortcuts import get_object_or_404
from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from ledger import chain, clock, knowledge, store
from ledger.access import audit
from ledger.access.audit import Actor
from ledger.models import Entry, Run
from ledger.policy.problems import dotted
from ledger.redaction import MASK, Redactor
from ledger.rules.events import EventKind
from ledger.rules.snapshot import Operation
from ledger.story import tell
from review.casework.dossier import Dossier
from review.integrity.checkpoints import BadFile, CheckpointFile, policy_digest, unreadable
from review.integrity.replay import BY_A_PERSON, Finding, Link, Replay

HASH = r"^[0-9a-f]{64}$"


class PacketRun(BaseModel):
    id: UUID
    workflow: str
    key: str
    state: str
    label: str
    policy_version: int
    policy_digest: str
    case: str | None
    created_at: AwareDatetime
    ended_at: AwareDatetime | None
    erased_at: AwareDatetime | None
    entries: int
    head: str = Field(description="The hash of its last entry.")


class PacketAttempt(BaseModel):
    started_at: datetime
    verdict: str | None


class PacketOperation(BaseModel):
    kind: str
    key: str
    outcome: str | None
    source: str | None = Field(description="Whose word settled it.")
    attempts: list[PacketAttempt]


class PacketStep(BaseModel):
    name: str
    participant: str
    state: str
    statement: str
    certainty: str
    basis: str
    resource: str
    operations: list[PacketOperation]


class PacketCase(BaseModel):
    id: str
    summary: str
    owner: str
    opened_at: AwareDatetime
    resolved_at: AwareDatetime | None
    resolved_by: str


class PacketDecision(BaseModel):
    seq: int
    at: AwareDatetime
    actor: str
    kind: str
    step: str


class PacketEntry(BaseModel):
    seq: int
    at: AwareDatetime
    text: str
    kind: str
    step: str
    operation: str
    actor: str
    run_state: str
    step_state: str
    data: dict[str, Any]
    digest: str | None = Field(pattern=HASH, description="Of its payload.")
    hash: str = Field(pattern=HASH)
    payload: dict[str, Any] | None = None
    sealed: str | None = Field(None, description="The bytes behind `digest`, if nothing in them is masked.")


class Packet(BaseModel):
    format: Literal["sagaops packet 1"]
    made_at: datetime
    made_by: str
    run: PacketRun
    story: list[str]
    steps: list[PacketStep]
    cases: list[PacketCase]
    decisions: list[PacketDecision]
    journal: list[PacketEntry]


def make(actor: Actor, run_id: UUID, *, payloads: bool) -> Packet:
    """Redacted for every role, since a packet is made to be handed on."""
    get_object_or_404(Run.objects.only("id"), id=run_id)
    with transaction.atomic():
        run = store.load(run_id, lock=True)  # So that its steps, cases and journal are of one moment.
        row, dossier = run.row, Dossier(run, clock.now())
        journal = row.journal.order_by("seq")
        entries = list(journal if payloads else journal.defer("sealed"))
        cases = [
            PacketCase.model_validate(vars(case) | {"id": str(case.id)}) for case in row.cases.order_by("id")
        ]
        audit.record(actor, "export.packet", target=str(row), run_id=run_id, data={"payloads": payloads})
    redactor, steps = dossier.redactor, run.snapshot.steps
    return Packet(
        format="sagaops packet 1",
        made_at=dossier.now,
        made_by=actor.name,
        run=PacketRun(
            id=row.id,
            workflow=row.workflow_id,
            key=row.key,
            state=row.state,
            label=row.label,
            policy_version=row.policy.version,
            policy_digest=policy_digest(row.policy),
            case=str(row.case_id) if row.case_id else None,
            created_at=row.created_at,
            ended_at=row.ended_at,
            erased_at=row.erased_at,
            entries=row.seq,
            head=row.head.hex(),
        ),
        story=dossier.outline,
        steps=[
            PacketStep(
                **vars(fact),
                operations=[_operation(each, redactor) for each in steps[fact.name].operations]
                if fact.name in steps
                else [],
            )
            for fact in dossier.facts
        ],
        cases=cases,
        decisions=_decisions(entries),
        journal=[_entry(entry, redactor if payloads else None) for entry in entries],
    )


def _operation(operation: Operation, redactor: Redactor) -> PacketOperation:
    shown = PacketOperation.model_validate(operation, from_attributes=True)
    shown.key = redactor.text(operation.key)
    return shown


def _decisions(entries: Iterable[Entry | PacketEntry]) -> list[PacketDecision]:
    return [
        PacketDecision.model_validate(entry, from_attributes=True)
        for entry in entries
        if entry.actor and (entry.kind in BY_A_PERSON or entry.kind == EventKind.CANCELLED)
    ]


def _entry(entry: Entry, redactor: Redactor | None) -> PacketEntry:
    hashes = {"digest": entry.digest.hex() if entry.digest else None, "hash": entry.hash.hex()}
    shown = PacketEntry.model_validate(vars(entry) | hashes | {"text": tell(entry), "sealed": None})
    if redactor and entry.sealed:
        payload = chain.unseal(entry.sealed)
        shown.payload = redactor.payload(payload)
        with suppress(UnicodeDecodeError):  # In another encoding, a value could have escaped its mask.
            payload.body.decode()
            shown.sealed = None if MASK in json.dumps(shown.payload) else b64encode(entry.sealed).decode()
    return shown


def read(path: Path) -> Packet:
    try:
        return Packet.model_validate(json.loads(path.read_bytes(), parse_float=_number))
    except (OSError, UnicodeDecodeError) as error:
        raise unreadable(path, error) from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadFile(
            f"{path} is not an evidence packet. {dotted(fault['loc']) or 'It'}: {fault['msg']}."
        ) from None
    except (ValueError, RecursionError) as error:
        raise BadFile(f"{path} is not an evidence packet, or even JSON. {error}.") from None


def _number(text: str) -> int | float:
    """A tool that rewrites 12 as 12.0 has altered nothing, but the two would hash differently."""
    number = float(text)
    return int(number) if number.is_integer() else number


def check(packet: Packet, sealed: Mapping[int, str] = {}) -> list[Finding]:
    replay, run = Replay(), packet.run
    for entry in packet.journal:
        fields = {name: value for name, value in entry if name in Link.__match_args__}
        fields |= {"digest": entry.digest and bytes.fromhex(entry.digest), "hash": bytes.fromhex(entry.hash)}
        replay.read(Link(run_id=str(run.id), **fields))
    steps = {step.name: step.state for step in packet.steps if step.state not in knowledge.ROWLESS}
    problems = replay.against(dict(run), steps, {case.id: dict(case) for case in packet.cases})
    problems += [
        f"The payload of entry {each.seq} was altered." for each in packet.journal if not _holds(each)
    ]
    problems += [
        f"Entry {entry.seq} is not the one that the checkpoint sealed."
        for entry in packet.journal
        if sealed.get(entry.seq, entry.hash) != entry.hash
    ]
    if packet.decisions != _decisions(packet.journal):
        problems.append("Its decisions are not those of its journal.")
    return [Finding(f"{run.workflow}/{run.key}", problem, str(run.id)) for problem in problems]


def _holds(entry: PacketEntry) -> bool:
    if entry.sealed is None:
        return True
    try:
        sealed = b64decode(entry.sealed)
        shown = Redactor().payload(chain.unseal(sealed))
    except (ValueError, TypeError):
        return False
    return chain.digest(sealed).hex() == entry.digest and shown == entry.payload


def sealed_heads(run_id: str, against: CheckpointFile) -> dict[int, str]:
    """The hashes that the checkpoints hold of this run, by entry."""
    return {seq: hash for seal, _ in against for id, seq, hash, _ in seal.runs if id == run_id}
