"""A person's own words, as every form of the console takes them."""

from typing import Any

from django import forms

from ledger.policy.limits import MAX_REASON_CHARS


class Words(forms.CharField):
    widget = forms.Textarea

    def __init__(self, label: str = "Reason", missing: str = "Give a reason.", **options: Any) -> None:
        super().__init__(
            label=label, max_length=MAX_REASON_CHARS, error_messages={"required": missing}, **options
        )

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")
