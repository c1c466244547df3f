import pytest

from ledger.access.models import AuditEntry


@pytest.fixture
def audited(db):
    """`audited("token")` lists the entries whose kind starts so, oldest first, as (actor, kind, target)."""

    def entries(kind):
        found = AuditEntry.objects.filter(kind__startswith=kind).order_by("id")
        return list(found.values_list("actor", "kind", "target"))

    return entries
