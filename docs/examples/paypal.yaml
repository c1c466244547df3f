# A payment through PayPal's Orders API, then a shipment. docs/how-to/providers.md explains each choice.
workflow: paypal_checkout
description: Take the payment through PayPal, then book the shipment.
input:
  type: object
  required: [order_id, total, currency, return_url]
  properties:
    order_id: {type: string}
    total: {type: number, exclusiveMinimum: 0, multipleOf: 0.01}  # In major units: 24.40.
    currency: {enum: [EUR, GBP, USD]}  # These have two decimals.
    return_url: {type: string}
search: [order_id]
redact: [payer, payment_source, shipping]
review: {team: payments, due: 4h, recheck: 10m}
labels: {completed: Shipped, compensated: Cancelled}

participants:
  paypal:
    url: ${env.PAYPAL_URL}
    oauth2:
      token_url: ${env.PAYPAL_URL}/v1/oauth2/token
      client_id: ${env.PAYPAL_CLIENT}
      client_secret: ${secret.PAYPAL}
    headers: {Prefer: return=representation}  # Or an answer may leave out the capture.
    timeout: 30s
    idempotent_for: 6h
    key_header: PayPal-Request-Id
    key_limit: 38
  carrier:
    url: ${env.CARRIER_URL}

steps:
  - name: order
    description: Create the order, which moves no money until it is captured.
    participant: paypal
    do:
      post: /v2/checkout/orders
      body:
        intent: CAPTURE
        purchase_units:
          - custom_id: ${input.order_id}
            amount:
              currency_code: ${input.currency}
              value: ${to_string(round(input.total, `2`))}  # "24.40", even from 24.4.
        payment_source:
          paypal:
            experience_context:
              user_action: PAY_NOW
              payment_method_preference: IMMEDIATE_PAYMENT_REQUIRED
              return_url: ${input.return_url}
              cancel_url: ${input.return_url}
      output: {id: "${body.id}", approve_at: "${body.links[?rel == 'payer-action'] | [0].href}"}
      on_unknown: resend
    undo: none  # PayPal cannot cancel an order. It lets it expire.

  - name: approval
    description: Wait for the shopper to approve the order.
    participant: paypal
    do:
      get: /v2/checkout/orders/${steps.order.id}
      answers:
        done: body.status == 'APPROVED'
        pending: body.status == 'PAYER_ACTION_REQUIRED'
      confirm_within: 12h  # Longer than PayPal keeps an order that nobody approves.
      output: body.status
      on_unknown: [resend, lookup]
      lookup:
        get: /v2/checkout/orders/${steps.order.id}
        done: body.status == 'APPROVED' || body.status == 'COMPLETED'
        pending: body.status == 'PAYER_ACTION_REQUIRED'
        refused: body.status == 'VOIDED' || body.name == 'RESOURCE_NOT_FOUND'
        max_every: 1m
    undo: none

  - name: capture
    description: Take the money.
    participant: paypal
    do:
      post: /v2/checkout/orders/${steps.order.id}/capture
      body: {}
      # The order is COMPLETED, in a 201, whatever became of its capture.
      answers:
        done: body.purchase_units[0].payments.captures[?status == 'COMPLETED']
        pending: body.purchase_units[0].payments.captures[?status == 'PENDING']
        refused: body.purchase_units[0].payments.captures[?status == 'DECLINED' || status == 'FAILED']
        unknown: body.details[?issue == 'ORDER_ALREADY_CAPTURED']
      confirm_within: 1d
      output: {id: "${body.purchase_units[0].payments.captures[0].id}"}
      on_unknown: [resend, lookup]
      lookup:
        get: /v2/checkout/orders/${steps.order.id}
        done: body.purchase_units[0].payments.captures[?contains(['COMPLETED', 'PARTIALLY_REFUNDED', 'REFUNDED'], status)]
        pending: body.purchase_units[0].payments.captures[?status == 'PENDING']
        refused: body.purchase_units[0].payments.captures[?status == 'DECLINED' || status == 'FAILED']
    resource: ${steps.capture.id}
    undo:
      post: /v2/payments/captures/${steps.capture.id}/refund
      body: {custom_id: "${operation.key}"}
      answers:
        done: body.status == 'COMPLETED'
        pending: body.status == 'PENDING'
        refused: body.status == 'FAILED' || body.status == 'CANCELLED'
      confirm_within: 3d
      on_unknown: [resend, lookup]
      lookup:
        get: /v2/checkout/orders/${steps.order.id}
        done: body.purchase_units[0].payments.refunds[?custom_id == $.operation.key && status == 'COMPLETED']
        pending: body.purchase_units[0].payments.refunds[?custom_id == $.operation.key && status == 'PENDING']
        refused: body.purchase_units[0].payments.refunds[?custom_id == $.operation.key && contains(['FAILED', 'CANCELLED'], status)]
        max_every: 1h
    evidence: PayPal's activity shows the payment's status and its refunds. Search for the capture's id.

  - name: ship
    description: Book the shipment.
    participant: carrier
    do:
      post: /shipments
      body: {order: "${input.order_id}"}
    undo: {delete: "/shipments/${steps.ship.id}"}
    evidence: The carrier's portal lists a shipment for this order, or lists none.

output: {payment: "${steps.capture.id}", shipment: "${steps.ship.id}"}
