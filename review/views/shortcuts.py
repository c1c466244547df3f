"""Small moves that several views make."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404

from ledger.models import PolicyVersion


def unchanged() -> HttpResponse:
    """Tells a polling page to stay as it is."""
    return HttpResponse(status=204)


def acted() -> HttpResponse:
    """Closes the dialog, and has the page read itself again."""
    return HttpResponse(status=204, headers={"HX-Trigger": "acted, close-dialog, refresh"})


def cleaned(form: forms.Form) -> dict[str, Any]:
    """For a form that nobody types into, so that there is no page to draw again with its errors."""
    if not form.is_valid():
        raise ValidationError(form.errors.as_data())
    return form.cleaned_data


def version_or_404(name: str, number: int) -> PolicyVersion:
    versions = PolicyVersion.objects.select_related("workflow__policy")
    return get_object_or_404(versions, workflow=name, version=number)
