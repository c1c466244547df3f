from datetime import timedelta

import pytest


@pytest.fixture(autouse=True)
def short_leases(settings):
    """A drill waits out the lease of each worker that it abandons."""
    settings.SAGAOPS_LEASE_MARGIN = timedelta(milliseconds=500)
