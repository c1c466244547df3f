"""The journal's hash chain. It covers salted digests of payloads, so erasing a payload leaves it whole."""

import json
import secrets
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Any, Protocol

from ledger.rules.events import Payload

SALT_BYTES = 16
EPOCH = datetime.fromtimestamp(0, UTC)
MICROSECOND = timedelta(microseconds=1)

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode
_compact = json.JSONEncoder(separators=(",", ":")).encode


class Link(Protocol):
    """What a hash covers: every field of an entry but its payload."""

    run_id: Any
    seq: Any
    at: Any
    kind: Any
    step: Any
    operation: Any
    actor: Any
    run_state: Any
    step_state: Any
    data: Any
    digest: Any


def seal(payload: Payload) -> bytes:
    """A random salt, the head as one line of JSON, and the body as it came."""
    return b"%b%b\n%b" % (secrets.token_bytes(SALT_BYTES), _compact(payload.head).encode(), payload.body)


def unseal(sealed: bytes | memoryview) -> Payload:
    head, _, body = bytes(sealed)[SALT_BYTES:].partition(b"\n")
    return Payload(json.loads(head), body)


def digest(sealed: bytes | memoryview) -> bytes:
    return sha256(sealed).digest()


def hash_after(previous: bytes, entry: Link) -> bytes:
    """The first entry of a run follows the empty string."""
    content = [
        str(entry.run_id),
        entry.seq,
        (entry.at - EPOCH) // MICROSECOND,
        entry.kind,
        entry.step,
        entry.operation,
        entry.actor,
        entry.run_state,
        entry.step_state,
        entry.data,
        entry.digest.hex() if entry.digest else "",
    ]
    return sha256(previous + _canonical(content).encode()).digest()
