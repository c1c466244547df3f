"""Three sample sagas and the systems that they call. The demo and the tests share them."""

from pathlib import Path
from typing import Any

POLICIES = Path(__file__).parent / "policies"
WORKFLOWS = ("booking", "order", "capacity")


def sample_input(workflow: str, ref: str) -> dict[str, Any]:
    """A valid input for a run whose key is `ref`. Amounts are in cents."""
    shared = {"email": "customer@example.com", "amount": 4900, "currency": "EUR"}
    particular: dict[str, dict[str, Any]] = {
        "booking": {"booking_id": ref, "slot": "Room 2, Tuesday 10:00"},
        "order": {"order_id": ref, "sku": "LAMP-OAK", "quantity": 1, "card": "tok_visa"},
        "capacity": {"request_id": ref, "pool": "harbour-tour", "units": 2, "card": "tok_visa"},
    }
    return particular[workflow] | shared
