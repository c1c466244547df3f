"""Keyset paging: a page costs the same at any depth, and rows that arrive meanwhile shift nothing."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.core.signing import BadSignature, Signer
from django.db.models import Q, QuerySet

from ledger.policy.values import BadInput

DEFAULT_LIMIT = 50  # A screenful and a half.
MAX_LIMIT = 1000  # Keeps one answer to a few megabytes.

Item = TypeVar("Item")


class BadCursor(BadInput):
    def __init__(self) -> None:
        super().__init__([("cursor", "Not a cursor of this list; start again from the first page")])


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: list[Item]
    next: str | None


def paginate(
    rows: QuerySet[Any, Item], *, cursor: str = "", limit: int = DEFAULT_LIMIT, along: str = ""
) -> Page[Item]:
    """One page of `rows`, in one query.

    Their `order_by` names the model's own fields or annotations, none of them null and the last unique.
    `along` is a column that they all share, and whose index is to be walked backward.
    """
    order = [str(column) for column in rows.query.order_by]
    assert order, "Paging needs an explicit order_by()."
    # Signed, so that a cursor is known to hold values of the right types for this very ordering.
    signer = Signer(salt=f"{rows.model._meta.label} {order}")
    if cursor:
        try:
            rows = rows.filter(_after(order, signer.unsign_object(cursor)))
        except BadSignature:
            raise BadCursor from None
    items = list((rows.order_by(f"-{along}", *order) if along else rows)[: limit + 1])
    if len(items) <= limit:
        return Page(items, None)
    last = [str(getattr(items[limit - 1], column.lstrip("-"))) for column in order]
    return Page(items[:limit], signer.sign_object(last))


def _after(order: list[str], values: list[str]) -> Q:
    name, past = order[0].lstrip("-"), "lt" if order[0].startswith("-") else "gt"
    beyond = Q((f"{name}__{past}", values[0]))
    if len(order) == 1:
        return beyond
    # The leading bound is what lets PostgreSQL start its index scan at the cursor.
    return Q((f"{name}__{past}e", values[0])) & (beyond | _after(order[1:], values[1:]))
