"""The audit log: who did what, to what, and why.

Each entry hashes only itself, so writers never wait for one another. Checkpoints seal the hashes afterwards.
"""

import getpass
import hashlib
import json
import os
import secrets
from dataclasses import dataclass
from typing import Any, Self
from uuid import UUID

from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection

from ledger.access.models import AuditEntry, User
from ledger.chain import EPOCH, MICROSECOND

# The database appends its own time to the hashed content, which keeps an entry to one round trip.
_INSERT = """
    INSERT INTO access_auditentry
        (at, actor, token, kind, target, run_id, data, reason, salt, reason_digest, hash)
    VALUES (
        statement_timestamp(), %s, %s, %s, %s, %s, %s::jsonb, %s, %s, %s,
        encode(sha256(convert_to(
            %s::text || (extract(epoch FROM statement_timestamp()) * 1000000)::bigint::text, 'UTF8'
        )), 'hex')
    )
"""


@dataclass(frozen=True)
class Actor:
    """Whoever is behind an action: a user, perhaps through a named token, or someone at the command line."""

    name: str
    user: User | None = None
    token: str = ""

    @classmethod
    def of(cls, user: User, *, token: str = "") -> Self:
        return cls(user.username, user, token)

    @classmethod
    def shell(cls) -> Self:
        # No user name has a colon, so this never reads as an account.
        try:
            return cls(f"shell:{getpass.getuser()}")
        except (KeyError, OSError):  # A container may run under a number that has no name.
            return cls(f"shell:{os.getuid()}")


def record(
    actor: Actor,
    kind: str,
    *,
    target: str = "",
    reason: str = "",
    run_id: UUID | None = None,
    data: dict[str, Any] | None = None,
) -> None:
    """Write an entry in the caller's transaction. Keep customer data to `reason`, which can be erased."""
    # jsonb rewrites 1e+22, which would then hash differently, so fractions are kept as text.
    plain = json.loads(json.dumps(data or {}, cls=DjangoJSONEncoder), parse_float=str)
    salt = secrets.token_hex(16) if reason else ""
    digest = reason_digest(salt, reason)
    content = _content(actor.name, actor.token, kind, target, run_id, plain, digest)
    with connection.cursor() as cursor:
        cursor.execute(
            _INSERT,
            [actor.name, actor.token, kind, target, run_id, json.dumps(plain), reason, salt, digest, content],
        )


def erase_reasons(*run_ids: UUID) -> int:
    """Remove what people wrote about these runs. The entries stay, and still verify."""
    return AuditEntry.objects.filter(run_id__in=run_ids).exclude(salt="").update(reason="", salt="")


def reason_digest(salt: str, reason: str) -> str:
    return hashlib.sha256((salt + reason).encode()).hexdigest() if reason else ""


def entry_hash(entry: AuditEntry) -> str:
    """What the entry's hash should be. Reads nothing but the entry's own fields."""
    content = _content(
        entry.actor, entry.token, entry.kind, entry.target, entry.run_id, entry.data, entry.reason_digest
    )
    microseconds = (entry.at - EPOCH) // MICROSECOND
    return hashlib.sha256(f"{content}{microseconds}".encode()).hexdigest()


def is_intact(entry: AuditEntry) -> bool:
    """Whether the entry matches its hash, and its reason is the one written or a lawfully erased one."""
    erased = entry.run_id is not None and not entry.reason and not entry.salt
    reason_holds = erased or entry.reason_digest == reason_digest(entry.salt, entry.reason)
    return reason_holds and entry.hash == entry_hash(entry)


def _content(*fields: object) -> str:
    return json.dumps(fields, sort_keys=True, separators=(",", ":"), cls=DjangoJSONEncoder)
