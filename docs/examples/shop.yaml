# Three steps written in Python. The functions are in shop_actions.py.
workflow: shop
description: Create the order, charge for it, and reserve the goods.
input: [order_id, amount, quantity]
search: [order_id]

participants:
  shop: {timeout: 10s, settles_within: 30s}

steps:
  - name: order
    participant: shop
    do: {python: create_order}
    undo: {python: cancel_order}

  - name: charge
    participant: shop
    do:
      python: charge
      lookup:
        python: find_charge
        done: status == `200`
        absent: status == `404`
    undo: {python: refund}

  - name: reserve
    participant: shop
    do: {python: reserve}
    undo: {python: release}

output: {charge: "${steps.charge.id}"}
