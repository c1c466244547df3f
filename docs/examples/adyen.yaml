# A card payment through Adyen's Checkout API, then a shipment. docs/how-to/providers.md explains each choice.
workflow: adyen_checkout
description: Authorise and capture the card through Adyen, then book the shipment.
input: [order_id, amount, currency, payment_method, return_url]  # The amount is in minor units: 4900.
search: [order_id]
redact: [payment_method]
review: {team: payments, due: 4h}
labels: {completed: Shipped, compensated: Cancelled}

participants:
  adyen:
    url: ${env.ADYEN_URL}
    headers: {X-API-Key: "${secret.ADYEN}"}
    timeout: 30s
    idempotent_for: 7d
    key_limit: 64
    answers:
      unknown: body.errorCode == '704'  # A repeat of a request that is still under way. It can be a 422.
    webhook:
      scheme: adyen
      secret: ${secret.ADYEN_HMAC}
      operation: body.merchantReference  # Each call sends its key as its `reference`.
  carrier:
    url: ${env.CARRIER_URL}

# Adyen cannot be asked what became of a call, so there are no lookups. Its webhooks say.
steps:
  - name: authorise
    description: Reserve the amount on the card.
    participant: adyen
    do:
      post: /v71/payments
      body:
        merchantAccount: ${env.ADYEN_MERCHANT}
        reference: ${operation.key}
        merchantOrderReference: ${input.order_id}
        amount: {value: "${input.amount}", currency: "${input.currency}"}
        paymentMethod: ${input.payment_method}
        returnUrl: ${input.return_url}
        additionalData: {manualCapture: "true"}
      answers:  # All of these come in a 200.
        done: body.resultCode == 'Authorised'
        pending: contains(['RedirectShopper', 'IdentifyShopper', 'ChallengeShopper', 'Pending', 'Received'], body.resultCode)
        refused: contains(['Refused', 'Cancelled', 'Error'], body.resultCode)
      output: {id: "${body.pspReference}"}
      webhook_answers:
        done: body.eventCode == 'AUTHORISATION' && body.success == 'true'
        refused: (body.eventCode == 'AUTHORISATION' && body.success == 'false') || body.eventCode == 'OFFER_CLOSED'
        output: {id: "${body.pspReference}"}
      confirm_within: 1d  # Longer than Adyen takes to close a payment that its shopper has left.
      on_unknown: resend
      abort:
        post: /v71/cancels
        body:
          merchantAccount: ${env.ADYEN_MERCHANT}
          reference: ${operation.key}
          paymentReference: ${operation.original_key}
        answers: {pending: body.status == 'received'}
        webhook_answers:
          done: body.eventCode == 'TECHNICAL_CANCEL' && body.success == 'true'
          refused: body.eventCode == 'TECHNICAL_CANCEL' && body.success == 'false'
        on_unknown: resend
    resource: ${steps.authorise.id}
    undo:
      # This cancels the payment, or refunds it if someone else has captured it.
      post: /v71/payments/${steps.authorise.id}/reversals
      body: {merchantAccount: "${env.ADYEN_MERCHANT}", reference: "${operation.key}"}
      answers: {pending: body.status == 'received'}
      webhook_answers:
        done: body.eventCode == 'CANCEL_OR_REFUND' && body.success == 'true'
        refused: >-
          (body.eventCode == 'CANCEL_OR_REFUND' && body.success == 'false')
          || contains(['REFUND_FAILED', 'REFUNDED_REVERSED'], body.eventCode)
      confirm_within: 1d
      on_unknown: resend
    evidence: The Customer Area's payment list shows the payment and its history. Search for the step's key.

  - name: capture
    description: Take the money.
    participant: adyen
    supersedes: authorise
    do:
      post: /v71/payments/${steps.authorise.id}/captures
      body:
        merchantAccount: ${env.ADYEN_MERCHANT}
        reference: ${operation.key}
        amount: {value: "${input.amount}", currency: "${input.currency}"}
      answers: {pending: body.status == 'received'}
      webhook_answers:
        done: body.eventCode == 'CAPTURE' && body.success == 'true'
        refused: (body.eventCode == 'CAPTURE' && body.success == 'false') || body.eventCode == 'CAPTURE_FAILED'
      on_unknown: resend
    resource: ${steps.authorise.id}
    undo:
      post: /v71/payments/${steps.authorise.id}/refunds
      body:
        merchantAccount: ${env.ADYEN_MERCHANT}
        reference: ${operation.key}
        amount: {value: "${input.amount}", currency: "${input.currency}"}
      answers: {pending: body.status == 'received'}
      webhook_answers:
        done: body.eventCode == 'REFUND' && body.success == 'true'
        refused: >-
          (body.eventCode == 'REFUND' && body.success == 'false')
          || contains(['REFUND_FAILED', 'REFUNDED_REVERSED'], body.eventCode)
      confirm_within: 1d
      on_unknown: resend
    evidence: The payment's history shows SentForSettle or Settled, and no CaptureFailed. It shows any refund too.

  - name: ship
    description: Book the shipment.
    participant: carrier
    do:
      post: /shipments
      body: {order: "${input.order_id}"}
    undo: {delete: "/shipments/${steps.ship.id}"}
    evidence: The carrier's portal lists a shipment for this order, or lists none.

output: {payment: "${steps.authorise.id}", shipment: "${steps.ship.id}"}
