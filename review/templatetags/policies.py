import re

from django import template
from django.utils.html import escape
from django.utils.safestring import SafeString

from ledger.policy import durations

register = template.Library()
register.filter("duration", durations.humanize)

_WAYS = {"lookup": "look it up", "resend": "resend", "review": "ask a person"}


@register.filter
def ways(on_unknown: list[str]) -> str:
    """Such as "Look it up, then ask a person"."""
    return ", then ".join(_WAYS[way] for way in on_unknown).capitalize()


@register.filter
def ticked(sentence: str) -> SafeString:
    """Sets what a message has in backticks as code."""
    return SafeString(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(sentence)))
