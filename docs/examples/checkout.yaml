# Order lines, a wait and a capture. It calls the demo's participants. docs/how-to/shapes.md explains each shape.
workflow: web_checkout
input: [order_id, lines, amount, currency, card, email]  # Each line has a sku and a quantity.
search: [order_id]
redact: [card, email]
labels: {completed: Shipped, compensated: Cancelled}

participants:
  stock: {url: "${env.DEMO_URL}/stock", idempotent_for: 24h}
  payments: {url: "${env.DEMO_URL}/payments", idempotent_for: 24h}
  carrier: {url: "${env.DEMO_URL}/carrier", idempotent_for: 24h}
  mailer: {url: "${env.DEMO_URL}/mailer", idempotent_for: 24h}

steps:
  - name: reserve
    participant: stock
    for_each: input.lines
    concurrency: 5
    do:
      post: /reservations
      body: {order: "${input.order_id}", line: "${index}", sku: "${item.sku}", quantity: "${item.quantity}"}
      on_unknown: resend
    undo: {delete: "/reservations/${steps.reserve.id}", on_unknown: resend}

  - name: authorise
    participant: payments
    do:
      post: /authorisations
      body: {amount: "${input.amount}", currency: "${input.currency}", card: "${input.card}"}
      on_unknown: resend
    expires_after: 7d
    undo: {post: "/authorisations/${steps.authorise.id}/void", on_unknown: resend}

  - name: packed  # The warehouse sends this event, with the parcel's weight.
    wait: {event: packed, within: 3d}

  - name: capture
    participant: payments
    supersedes: authorise  # From here on the way back is a refund, and no void.
    do:
      post: /captures
      body: {authorisation: "${steps.authorise.id}", amount: "${input.amount}"}
      on_unknown: resend
    undo: {post: /refunds, body: {charge: "${steps.capture.id}"}, on_unknown: resend}

  - name: ship
    participant: carrier
    do:
      post: /shipments
      body: {reservations: "${steps.reserve[*].id}", grams: "${steps.packed.grams}"}
      on_unknown: resend
    undo: {delete: "/shipments/${steps.ship.id}", on_unknown: resend}

  - name: email
    participant: mailer
    on_failure: continue  # A bad address is no reason to call the parcel back.
    do: {post: /emails, body: {email: "${input.email}", shipment: "${steps.ship.id}"}, on_unknown: resend}
    irreversible: true

output: {shipment: "${steps.ship.id}", emailed: "${!(failed.email)}"}
