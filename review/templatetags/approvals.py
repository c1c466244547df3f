from typing import Any

from django import template
from django.template import Context

from ledger.access.roles import Role
from review.bulk import proposals
from review.cases import rejections
from review.cases.permissions import Permissions
from review.models import BulkJob

register = template.Library()


@register.inclusion_tag("case/rejection_banner.html", takes_context=True)
def rejection_banner(context: Context) -> dict[str, Any]:
    request = context["request"]
    if not request.user.has_role(Role.OPERATOR):
        return {}
    unread = rejections.unread(request.user)
    count = unread.count()
    latest = rejections.with_reasons(unread[:1]) if count else []
    return {"request": request, "rejection": latest[0], "more": count - 1} if latest else {}


@register.filter
def proposals_waiting(job: BulkJob) -> int:
    return proposals.waiting_in(job)


@register.filter
def standing_rejection(permissions: Permissions) -> rejections.Rejection | None:
    return rejections.standing(permissions.case, permissions.run)
