"""A case as a row of the queue has it."""

from functools import cache
from uuid import UUID

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from ledger.rules.causes import CauseKind
from review.console.states import IN_DOUBT
from review.models import Case
from review.models.case import ACTING, AWAITING_APPROVAL
from review.templatetags.ui import badge, icon, pill, when

register = template.Library()

_ANY_ID = str(UUID(int=0))


@register.simple_tag
def address(name: str, id: UUID) -> str:
    """As `{% url name id %}`, which is slow for a page of rows."""
    return _address_of_any(name).replace(_ANY_ID, str(id))


@cache
def _address_of_any(name: str) -> str:
    return reverse(name, args=[_ANY_ID])


@register.simple_tag
def standing(case: Case) -> SafeString:
    """The latest news of it, or else its cause."""
    if case.is_snoozed:
        markup = '<span class="badge tone-idle">{}Back {}</span>'
        return format_html(markup, icon("moon"), when(case.snoozed_until))
    if case.why_back and not case.finding:
        return pill("Snooze is over" if case.why_back == "time" else "New evidence", "active", "sun")
    if case.state in (ACTING, AWAITING_APPROVAL):
        return badge(case.state)
    if advice := case.advice:
        return pill(advice.title, advice.tone, advice.icon)
    tone = "idle" if case.resolved_at else "unknown" if case.kind in IN_DOUBT else "refused"
    return format_html('<span class="dot tone-{}">{}</span>', tone, CauseKind(case.kind).label)
