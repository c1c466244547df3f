import gc
from pathlib import Path

import pytest

from sagaops.cli import OBJECTS_BETWEEN_COLLECTIONS

gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)

pytest.register_assert_rewrite("tests.fixtures")  # They import one another before pytest loads them.

pytest_plugins = [
    f"tests.fixtures.{module.stem}" for module in sorted(Path(__file__).parent.glob("fixtures/[!_]*.py"))
]
