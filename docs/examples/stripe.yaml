# A card payment through Stripe's PaymentIntents, then a shipment. docs/providers.md explains each choice.
workflow: checkout
description: Charge the card through Stripe, then book the shipment.
input: [order_id, amount, currency, payment_method]
search: [order_id]
redact: [client_secret, payment_method]
review: {team: payments, due: 4h, recheck: 10m}
labels: {completed: Shipped, compensated: Cancelled}

participants:
  stripe:
    url: ${env.STRIPE_URL}
    headers: {Authorization: "Bearer ${secret.STRIPE}"}
    timeout: 30s
    idempotent_for: 24h
    settles_within: 5m
    webhook:
      scheme: stripe
      secret: ${secret.STRIPE_WEBHOOK}
      operation: body.data.object.metadata.operation
  carrier:
    url: ${env.CARRIER_URL}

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
        payment_method_types: [card]
        # The next step's key, so that a webhook about this payment names the charge.
        metadata: {order: "${input.order_id}", operation: "checkout-${run.key}-charge"}
      output: {id: "${body.id}", request: '${headers."request-id"}'}
      on_unknown: resend
    undo: none

  - name: charge
    description: Confirm the payment.
    participant: stripe
    do:
      post: /v1/payment_intents/${steps.intent.id}/confirm
      key: checkout-${run.key}-charge
      answers:
        done: body.status == 'succeeded'
        pending: body.status == 'requires_action' || body.status == 'processing'
      lookup:
        get: /v1/payment_intents/${steps.intent.id}
        done: body.status == 'succeeded'
        pending: body.status == 'requires_action' || body.status == 'processing'
        refused: body.status == 'requires_payment_method' || body.status == 'canceled'
        absent: body.status == 'requires_confirmation'
    resource: ${steps.intent.id}
    undo:
      post: /v1/refunds
      form:
        payment_intent: ${steps.intent.id}
        metadata: {operation: "${operation.key}"}
      answers:
        done: body.status == 'succeeded'
        pending: body.status == 'pending' || body.status == 'requires_action'
        refused: body.status == 'failed'
      confirm_within: 3d
      on_unknown: [resend, lookup]
      lookup:
        # Newest first. A refund that somebody else made matches no test, and is left to a person.
        get: /v1/refunds
        query: {payment_intent: "${steps.intent.id}"}
        done: body.data[0].metadata.operation == operation.key && body.data[0].status == 'succeeded'
        pending: body.data[0].metadata.operation == operation.key && body.data[0].status == 'pending'
        refused: body.data[0].metadata.operation == operation.key && body.data[0].status == 'failed'
        absent: body.data == `[]`
        output: body.data[0]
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
