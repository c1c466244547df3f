"""What goes to a participant, and what comes back."""

from dataclasses import dataclass, field

PYTHON = "PYTHON"


@dataclass(frozen=True, slots=True)
class Request:
    """A rendered call. Every attempt of an operation sends these same bytes."""

    method: str  # An HTTP method, or PYTHON.
    url: str  # For PYTHON, the registered action's name.
    headers: dict[str, str] = field(default_factory=dict)
    body: str | None = None  # Sent as UTF-8. For PYTHON, a JSON object of the action's arguments.
    # Headers that name a secret stay templates, and are filled in at send time.
    credentials: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Reply:
    """What one attempt came to. With no `status` there was no whole answer, and `problem` says why."""

    status: int | None = None
    headers: dict[str, str] = field(default_factory=dict)  # Names are in lower case.
    body: bytes = b""
    problem: str = ""  # Plain words that hold no customer data, such as "no answer in 10 s".
    sent: bool = True  # False only if it is certain that no byte of the request left.
    sent_in: float | None = None  # Seconds from the start of the call until the request was all written.
    seconds: float = 0.0
