"""Checking that a webhook came from the provider, and signing our own."""

import hmac
import re
import time
from collections.abc import Mapping
from datetime import UTC, datetime

from standardwebhooks import webhooks as standard

from ledger.calls import secrets
from ledger.policy.schema import Webhook

# Stripe's default, and the Standard Webhooks library's. It limits how long a copy can be replayed.
TOLERANCE_SECONDS = 300


class BadSignature(Exception):
    pass


def verify(webhook: Webhook, headers: Mapping[str, str], body: bytes) -> None:
    """Raises BadSignature if the request is at fault, and MissingSecret if this installation is."""
    secret = secrets.reveal(webhook.secret)
    folded = {name.lower(): value for name, value in headers.items()}
    if webhook.scheme == "stripe":
        _verify_stripe(secret, folded.get("stripe-signature", ""), body)
    else:
        _verify_standard(secret, folded, body)


def sign(secret_template: str, message_id: str, body: str) -> dict[str, str]:
    """The headers of the Standard Webhooks scheme. Raises MissingSecret."""
    now = datetime.now(UTC)
    return {
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": _standard(secrets.reveal(secret_template)).sign(message_id, now, body),
    }


def _verify_stripe(secret: str, header: str, body: bytes) -> None:
    stamped = re.search(r"(?:^|,)\s*t=([0-9]{1,12})\s*(?:,|$)", header)
    if not stamped:
        raise BadSignature("The Stripe-Signature header is missing, or has no timestamp.")
    expected = hmac.new(secret.encode(), f"{stamped[1]}.".encode() + body, "sha256").hexdigest()
    # While a secret is being rolled there is a signature for each. Schemes other than v1 prove nothing.
    offered = re.findall(r"(?:^|,)\s*v1=([0-9a-f]+)", header)
    if not any(hmac.compare_digest(expected, signature) for signature in offered):
        raise BadSignature("No signature matches the body.")
    if abs(time.time() - int(stamped[1])) > TOLERANCE_SECONDS:
        raise BadSignature(f"The signature's timestamp is more than {TOLERANCE_SECONDS} s from now.")


def _standard(secret: str) -> standard.Webhook:
    try:
        return standard.Webhook(secret)
    except (ValueError, standard.EmptyWebhookSecretError):
        raise secrets.MissingSecret("the webhook's secret is not whsec_ followed by base64") from None


def _verify_standard(secret: str, headers: dict[str, str], body: bytes) -> None:
    try:
        _standard(secret).verify(body, headers, json_parse=False)
    except standard.WebhookVerificationError as error:
        raise BadSignature(f"{str(error).capitalize()}.") from None
