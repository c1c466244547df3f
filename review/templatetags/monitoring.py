from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

from review.monitoring import holdups
from review.monitoring.dashboard import Figure

register = template.Library()

register.simple_tag(holdups.read, name="read_holdups")


@register.filter
def percent(share: float) -> str:
    """Never rounds a few to none, or nearly all to all."""
    if 0 < share < 0.001:
        return "< 0.1%"
    return "> 99.9%" if 0.999 < share < 1 else f"{round(share * 100, 1):g}%"


@register.simple_tag
def figure(shown: Figure) -> SafeString:
    if not shown.count:
        return SafeString('<span class="muted">0</span>')
    return format_html('<a class="figure" href="{}">{}</a>', shown.href, f"{shown.count:,}")
