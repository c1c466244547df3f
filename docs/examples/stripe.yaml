# A card payment through Stripe's PaymentIntents, then a shipment. docs/how-to/providers.md explains each choice.
workflow: checkout
description: Charge the card through Stripe, then book the shipment.
input: [order_id, amount, currency, payment_method]  # The amount is in minor units: 4900.
search: [order_id]
redact: [client_secret, payment_method]
review: {team: payments, due: 4h, recheck: 10m}
labels: {completed: Shipped, compensated: Cancelled}

participants:
  stripe:
    url: ${env.STRIPE_URL}
    headers:
      Authorization: Bearer ${secret.STRIPE}
      Stripe-Version: 2026-09-30.endive
    timeout: 30s
    idempotent_for: 24h
    key_limit: 255
    webhook:
      scheme: stripe
      secret: ${secret.STRIPE_WEBHOOK}
      operation: body.data.object.metadata.operation
  carrier:
    url: ${env.CARRIER_URL}

# No lookup of a payment or a refund has `absent`: Stripe may finish a call that got a 500 at any later time.
steps:
  - name: intent
    description: Create the payment, which moves no money yet.
    participant: stripe
    do:
      post: /v1/payment_intents
      form:
        amount: ${input.amount}
        currency: ${input.currency}
        payment_method: ${input.payment_method}
        allowed_payment_method_types: [card]
        # The next step's key, so that a webhook about this payment names the charge.
        metadata: {order: "${input.order_id}", operation: "checkout-${run.key}-charge"}
      output: {id: "${body.id}", request: '${headers."request-id"}'}
      on_unknown: resend
    undo:
      # Even a declined payment can be paid, with another card, until it is cancelled.
      post: /v1/payment_intents/${steps.intent.id}/cancel
      # One that is already cancelled, or was paid, gets a 400. The lookup tells which.
      answers: {done: body.status == 'canceled', unknown: 400}
      on_unknown: [lookup, resend]
      lookup:
        get: /v1/payment_intents/${steps.intent.id}
        query: {"expand[]": latest_charge}
        done: body.status == 'canceled' || (body.status == 'succeeded' && body.latest_charge.refunded)
        refused: body.status == 'succeeded' && body.latest_charge.refunded == `false`
    evidence: Stripe's dashboard shows the payment as cancelled, or as refunded in full.

  - name: charge
    description: Confirm the payment.
    participant: stripe
    supersedes: intent  # A payment that has been paid is refunded, and cannot be cancelled.
    do:
      post: /v1/payment_intents/${steps.intent.id}/confirm
      key: checkout-${run.key}-charge
      answers:
        done: body.status == 'succeeded'
        pending: body.status == 'requires_action' || body.status == 'processing'
      confirm_within: 30m  # The shopper's time for 3-D Secure.
      abort: {post: "/v1/payment_intents/${steps.intent.id}/cancel", on_unknown: resend}
      on_unknown: [resend, lookup]
      lookup:
        get: /v1/payment_intents/${steps.intent.id}
        done: body.status == 'succeeded'
        pending: body.status == 'requires_action' || body.status == 'processing'
        refused: body.status == 'requires_payment_method' || body.status == 'canceled'
    resource: ${steps.intent.id}
    undo:
      post: /v1/refunds
      form:
        payment_intent: ${steps.intent.id}
        metadata: {operation: "${operation.key}"}
      answers:
        done: body.status == 'succeeded'
        pending: body.status == 'pending' || body.status == 'requires_action'
        refused: body.status == 'failed' || body.status == 'canceled'
      confirm_within: 3d
      on_unknown: [resend, lookup]
      lookup:
        # A refund that somebody else made matches no test.
        get: /v1/refunds
        query: {payment_intent: "${steps.intent.id}", limit: 100}
        done: body.data[?metadata.operation == $.operation.key && status == 'succeeded']
        pending: body.data[?metadata.operation == $.operation.key && contains(['pending', 'requires_action'], status)]
        refused: body.data[?metadata.operation == $.operation.key && contains(['failed', 'canceled'], status)]
        max_every: 1h
    evidence: Stripe's dashboard shows the payment's status and its refunds. Search for the order's id.

  - name: ship
    description: Book the shipment.
    participant: carrier
    do:
      post: /shipments
      body: {order: "${input.order_id}"}
    undo: {delete: "/shipments/${steps.ship.id}"}
    evidence: The carrier's portal lists a shipment for this order, or lists none.

output: {payment: "${steps.intent.id}", shipment: "${steps.ship.id}"}
