"""Settings that can be read but cannot work. Every command runs these first."""

import re
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

from django.conf import settings
from django.core.checks import CheckMessage, Error, register
from kombu.utils.url import parse_url

BROKER_SCHEMES = ("redis", "rediss", "redis+socket", "amqp", "amqps")
NOT_OF_A_HOST = re.compile(r"[/@?#]")


@register()
def check_settings(**kwargs: Any) -> list[CheckMessage]:
    return [*_broker(), *_participant_hosts(), *_actions()]


def _broker() -> Iterator[Error]:
    if not settings.CELERY_BROKER_URL:
        return
    try:
        scheme = parse_url(settings.CELERY_BROKER_URL)["transport"]
    except ValueError:
        scheme = None
    if scheme not in BROKER_SCHEMES:
        yield Error(
            "CELERY_BROKER_URL is not the address of a Redis or RabbitMQ server.",
            hint="Write redis://HOST:6379/0 or amqp://USER:PASSWORD@HOST:5672/; unset, PostgreSQL serves.",
            id="sagaops.E001",
        )
    elif scheme.startswith("redis") and not find_spec("redis"):
        yield Error(
            "CELERY_BROKER_URL names Redis, but its client is not installed.",
            hint="Install sagaops with its `redis` extra.",
            id="sagaops.E002",
        )


def _participant_hosts() -> Iterator[Error]:
    if any(NOT_OF_A_HOST.search(host) for host in settings.SAGAOPS_PARTICIPANT_HOSTS):
        yield Error(
            "SAGAOPS_PARTICIPANT_HOSTS holds something other than a host.",
            hint="Leave out schemes and paths: pay.example.com, stock.internal:8443, *.example.com.",
            id="sagaops.E003",
        )


def _actions() -> Iterator[Error]:
    for module in settings.SAGAOPS_ACTIONS:
        try:
            found = find_spec(module)
        except (ImportError, ValueError):
            found = None
        if not found:
            yield Error(
                f"SAGAOPS_ACTIONS names {module}, which cannot be imported.",
                hint="Name modules, such as shop.actions, that are installed or on PYTHONPATH.",
                id="sagaops.E004",
            )
