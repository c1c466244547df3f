"""A policy with no error and no warning, for tests to spoil."""

from hypothesis import settings
from hypothesis import strategies as st

CLEAN = """\
# Orders.
workflow: order
input: [order_id, amount]
participants:
  # The warehouse.
  stock:
    url: http://127.0.0.1:8088
    idempotent_for: 24h  # as their docs say
  payments:
    url: ${env.PAYMENTS_URL}
    headers: {Authorization: "Bearer ${secret.PAYMENTS}"}
    timeout: 30s
    settles_within: 5m
    idempotent_for: 2d
steps:
  # First, hold the goods.
  - name: reserve
    participant: stock
    do: {post: /reservations, on_unknown: resend}
    undo: {delete: "/reservations/${steps.reserve.id}", on_unknown: resend}

  # Then take the money.
  - name: charge
    participant: payments
    do:
      post: /charges
      body: {zebra: 1, amount: "${input.amount}"}
      retries: 1  # cards are slow
      lookup:
        get: /operations/${operation.key}
        done: body.state == 'captured'
        absent: body.error == 'no_such_operation'
    undo:
      post: /refunds
      body: {charge: "${steps.charge.id}"}
      on_unknown: resend
output: {charge: "${steps.charge.id}"}
"""


def spoiled(old, new):
    assert old in CLEAN
    return CLEAN.replace(old, new, 1)


seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)

json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=6), inner, max_size=3),
    max_leaves=6,
)


def places(value, path=()):
    """The path of everything inside a document."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*path, key)
            yield from places(item, (*path, key))


def put(document, path, value):
    for key in path[:-1]:
        document = document[key]
    document[path[-1]] = value
