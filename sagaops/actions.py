"""What a module of Python steps imports. See docs/how-to/python-steps.md."""

from ledger.calls.python import Busy, Refused, action, on_event

__all__ = ["Busy", "Refused", "action", "on_event"]
