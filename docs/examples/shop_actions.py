"""The actions that shop.yaml names. The shop is a folder, with a file for each thing that it has done."""

import json
import logging
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sagaops.actions import Refused, action, on_event

SHOP = Path("shop-records")
CARD_LIMIT = 50_000
MOST_IN_STOCK = 10

Json = dict[str, Any]


def file_for(key: str) -> Path:
    return SHOP / quote(key, safe="")


def record(key: str, **facts: Any) -> Json:
    """Writing under the operation's key makes a repeat harmless."""
    SHOP.mkdir(exist_ok=True)
    entry = {"id": key, **facts}
    file_for(key).write_text(json.dumps(entry))
    return entry


@action
def create_order(order: Json, key: str) -> Json:
    return record(key, order=order["order_id"])


@create_order.undo
def cancel_order(order: Json, key: str, result: Json) -> Json:
    return record(key, cancels=result["id"])


@action
def charge(order: Json, key: str) -> Json:
    if order["amount"] > CARD_LIMIT:
        raise Refused("Over the card's limit.")
    return record(key, amount=order["amount"])


@charge.lookup
def find_charge(order: Json, key: str) -> Json | None:
    return json.loads(file_for(key).read_text()) if file_for(key).exists() else None


@charge.undo
def refund(order: Json, key: str, result: Json) -> Json:
    return record(key, refunds=result["id"], amount=result["amount"])


@action
def reserve(order: Json, key: str) -> Json:
    if order["quantity"] > MOST_IN_STOCK:
        raise Refused("Not enough stock.")
    return record(key, quantity=order["quantity"])


@reserve.undo
def release(order: Json, key: str, result: Json) -> Json:
    return record(key, releases=result["id"])


@on_event("case.opened")
def tell_the_team(event: Json) -> None:
    logging.getLogger(__name__).warning("A run needs a person.")
