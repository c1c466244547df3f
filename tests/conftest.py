import gc
from pathlib import Path

import pytest

from sagaops.cli import OBJECTS_BETWEEN_COLLECTIONS

gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)

pytest.register_assert_rewrite("tests.fixtures")  # They import one another before pytest loads them.

pytest_plugins = [
    f"tests.fixtures.{module.stem}" for module in sorted(Path(__file__).parent.glob("fixtures/[!_]*.py"))
]


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Folders of short files go last, so that no core waits at the end for a long one."""
    items.sort(key=lambda item: item.path.parent.name in ("ledger", "policy"))
