"""The `env` and `secret` roots of templates, and keeping secrets out of what comes back."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from urllib.parse import quote, quote_plus

from ledger.calls.failures import NotSent
from ledger.policy.expressions import MissingValue, fill_text
from ledger.policy.messages import Reply

MASK = b"[secret]"
# A shorter secret, such as "test", can be part of an id by chance, so it is masked only as a word of its own.
UNMISTAKABLE_LENGTH = 8
CREDENTIAL_HEADERS = frozenset(
    {
        "authentication-info",
        "authorization",
        "cookie",
        "proxy-authentication-info",
        "proxy-authorization",
        "set-cookie",
        "set-cookie2",
        "x-api-key",
        "x-auth-token",
    }
)


class MissingSecret(NotSent):
    """A credential cannot be filled in."""


class _Variables(Mapping[str, str]):
    """A live view of the environment variables under a prefix. A blank one counts as unset."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __getitem__(self, name: str) -> str:
        # A value mounted from a file usually ends in a newline.
        if value := os.environ[self._prefix + name].strip():
            return value
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        names = (name.removeprefix(self._prefix) for name in os.environ if name.startswith(self._prefix))
        return (name for name in names if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class _Required(_Variables):
    """Raises for a variable that is not set, and notes each value that it hands out."""

    def __init__(self, prefix: str, revealed: set[str]) -> None:
        super().__init__(prefix)
        self._revealed = revealed

    def __getitem__(self, name: str) -> str:
        if self._prefix + name == "SAGAOPS_SECRET_KEY":
            raise MissingSecret("a policy cannot use SAGAOPS_SECRET_KEY, which signs sessions and callbacks")
        try:
            value = super().__getitem__(name)
        except KeyError:
            raise MissingSecret(f"the variable {self._prefix}{name} is not set") from None
        self._revealed.add(value)
        return value


_ENV = _Variables("SAGAOPS_ENV_")


def env() -> Mapping[str, str]:
    return _ENV


def reveal(template: str, revealed: set[str] | None = None) -> str:
    """Fill in a credential, adding each secret that it names to `revealed`."""
    secret = _Required("SAGAOPS_SECRET_", set() if revealed is None else revealed)
    try:
        return fill_text(template, {"secret": secret, "env": _Required("SAGAOPS_ENV_", set())})
    except MissingValue as error:
        raise MissingSecret(f"a credential cannot be filled in from {error.expression}") from None


def conceal(reply: Reply, revealed: set[str]) -> Reply:
    """Servers echo what they were sent, above all in errors, and replies are stored."""
    if not revealed and CREDENTIAL_HEADERS.isdisjoint(reply.headers):
        return reply
    headers = {name: value for name, value in reply.headers.items() if name not in CREDENTIAL_HEADERS}
    if not revealed:
        return replace(reply, headers=headers)
    mask = _echoes(frozenset(revealed)).sub
    headers = {name: mask(MASK, value.encode("latin-1")).decode("latin-1") for name, value in headers.items()}
    return replace(reply, headers=headers, body=mask(MASK, reply.body))


@lru_cache(maxsize=256)
def _echoes(values: frozenset[str]) -> re.Pattern[bytes]:
    patterns = []
    # Longest first, since one secret may be the start of another.
    for value in sorted(values, key=len, reverse=True):
        in_json = json.dumps(value)[1:-1]
        spellings = {value, in_json, in_json.replace("/", r"\/"), quote(value), quote_plus(value)}
        either = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        patterns.append(either if len(value) >= UNMISTAKABLE_LENGTH else rf"(?<![\w-])(?:{either})(?![\w-])")
    return re.compile("|".join(patterns).encode())
