"""Keyset paging: a page costs the same at any depth, and rows that arrive meanwhile shift nothing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from django.contrib.postgres.expressions import ArraySubquery
from django.core.signing import BadSignature, Signer
from django.db.models import BooleanField, F, Func, OuterRef, Q, QuerySet, TextField, UUIDField, Value
from django.db.models.functions import Cast
from django.db.models.lookups import GreaterThanOrEqual, LessThanOrEqual

from ledger.models import Workflow
from ledger.policy.values import BadInput
from ledger.runtime.database import among, by_index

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
    rows: QuerySet[Any, Item],
    *,
    cursor: str = "",
    limit: int = DEFAULT_LIMIT,
    sharing: Mapping[str, Any] = {},
    workflows: Collection[str] | None = None,
) -> Page[Item]:
    """One page of `rows`.

    Their `order_by` names the model's own fields or annotations, none of them null and the last unique.
    `sharing` narrows them as `along` does. With `workflows`, the index of each is walked for a page, and
    those are merged, so that the rows of any other cost nothing.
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
    if workflows is not None:
        rows = _first_of_each(rows, workflows, limit + 1)
    items = list(along(rows, sharing)[: limit + 1])
    if len(items) <= limit:
        return Page(items, None)
    last = [str(getattr(items[limit - 1], column.lstrip("-"))) for column in order]
    return Page(items[:limit], signer.sign_object(last))


@by_index()
def _first_of_each(rows: QuerySet[Any, Item], workflows: Collection[str], count: int) -> QuerySet[Any, Item]:
    order = [str(column) for column in rows.query.order_by]
    column = "-workflow" if order[0].startswith("-") else "workflow"
    of_one = rows.filter(_InArray(F("workflow"), OuterRef("name"))).order_by(column, *order)
    ids = Func(ArraySubquery(of_one.values("pk")[:count]), function="unnest", output_field=UUIDField())
    firsts = Workflow.objects.filter(name__in=workflows).order_by().values_list(ids, flat=True)
    return rows.model.objects.filter(among("pk", firsts)).annotate(**rows.query.annotations).order_by(*order)


def along(rows: QuerySet[Any, Item], shared: Mapping[str, Any]) -> QuerySet[Any, Item]:
    """The rows with these values, found by walking backward the index that starts with the first column.

    Given a plain equality, PostgreSQL may walk the whole table from its newest row, hoping to meet matches
    early. It cannot see through an array, so only the index that starts with the column gives the order.
    """
    if not shared:
        return rows
    (column, value), *others = shared.items()
    operand = Cast(Value(str(value)), TextField()) if isinstance(value, str) else value
    return rows.filter(_InArray(F(column), operand), *others).order_by(f"-{column}", *rows.query.order_by)


class _InArray(Func):
    template, arg_joiner = "%(expressions)s])", " = ANY(ARRAY["
    output_field = BooleanField()


class _Row(Func):
    template = "(%(expressions)s)"
    output_field = TextField()  # Django needs one, and makes no use of it.


def _after(order: list[str], values: list[str]) -> Q:
    name, past = order[0].lstrip("-"), "lt" if order[0].startswith("-") else "gt"
    beyond = Q((f"{name}__{past}", values[0]))
    if len(order) == 1:
        return beyond
    if len(order) > 2 and len({column.startswith("-") for column in order}) == 1:
        # The first column, such as a currency, may be the same in most rows. A row starts the scan by all.
        # PostgreSQL estimates it by that column alone, so with a strict bound it would expect no row.
        columns = _Row(*(F(column.lstrip("-")) for column in order))
        reached = (LessThanOrEqual if past == "lt" else GreaterThanOrEqual)(
            columns, _Row(*map(Value, values))
        )
        return Q(reached) & ~Q((order[-1].lstrip("-"), values[-1]))
    # The leading bound is what lets PostgreSQL start its index scan at the cursor.
    return Q((f"{name}__{past}e", values[0])) & (beyond | _after(order[1:], values[1:]))
