import re
from datetime import timedelta

import pytest
from django.utils import timezone

from ledger.access import accounts
from ledger.access.audit import Actor
from ledger.access.models import Token
from ledger.access.roles import Role
from tests.access.stored import everything_stored
from tests.fixtures.people import ApiClient, api_as, signed_in

pytestmark = pytest.mark.urls("tests.access.probe")


def create(client, user, name="checkout", days=30):
    return client.post(f"/people/{user.pk}/tokens", {"name": name, "days": days})


def secret_in(response):
    return re.search(r"sagaops_[0-9a-f]{48}", response.text)[0]


def test_a_token_is_shown_once_and_stored_only_as_a_digest(admin, service, audited):
    client = signed_in(admin)
    shown = create(client, service)
    secret = secret_in(shown)
    assert shown["Cache-Control"] == "no-store"
    assert ApiClient(secret).get("/probe/me").json() == {"name": "service", "token": "checkout"}
    assert secret not in client.get(f"/people/{service.pk}").text
    stored = everything_stored()
    assert "checkout" in stored
    assert secret[8:] not in stored
    assert audited("token") == [("admin", "token.create", "service/checkout")]


def test_reloading_the_page_that_showed_a_token_makes_no_second_one(admin, service):
    client = signed_in(admin)
    create(client, service)
    again = create(client, service)
    assert again.status_code == 422
    assert "already has a token named checkout" in again.text
    assert Token.objects.count() == 1


def test_a_token_stops_at_its_expiry(admin, service):
    api = ApiClient(secret_in(create(signed_in(admin), service)))
    token = Token.objects.get()
    assert abs(token.expires_at - token.created_at - timedelta(days=30)) < timedelta(seconds=1)
    assert api.get("/probe/me").status_code == 200
    Token.objects.update(expires_at=timezone.now() - timedelta(hours=1))
    assert api.get("/probe/me").status_code == 401
    assert Token.objects.get().state == "expired"


def test_a_revoked_token_is_refused_at_once_and_frees_its_name(admin, service, audited):
    client = signed_in(admin)
    api = ApiClient(secret_in(create(client, service, days=0)))
    assert api.get("/probe/me").status_code == 200
    for _ in range(2):
        client.post(f"/people/tokens/{Token.objects.get().pk}/revoke")
    assert api.get("/probe/me").status_code == 401
    assert audited("token.revoke") == [("admin", "token.revoke", "service/checkout")]
    assert create(client, service).status_code == 200


def test_a_token_follows_its_users_roles_and_standing(service):
    api = api_as(service)
    assert api.post("/probe/orders").status_code == 200
    accounts.set_roles(Actor.shell(), service, [Role.AUDITOR])
    assert api.post("/probe/orders").status_code == 403
    accounts.set_active(Actor.shell(), service, active=False)
    assert api.get("/probe/me").status_code == 401


def test_a_token_in_steady_use_costs_one_query(service, django_assert_num_queries):
    api = api_as(service)
    api.get("/probe/me")
    assert Token.objects.get().last_used_at
    with django_assert_num_queries(1):
        api.get("/probe/me")


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer sagaops_0", "Basic abc", "Bearer a b", "Bearer é"])
def test_a_bad_authorization_header_is_refused_even_beside_a_good_session(operator, header):
    answer = signed_in(operator).get("/api/v1/probe/me", headers={"Authorization": header})
    assert (answer.status_code, answer["WWW-Authenticate"]) == (401, "Bearer")


def test_a_token_opens_no_console_page(admin):
    assert api_as(admin).generic("GET", "/people").url == "/login?next=%2Fpeople"
