"""Every setting comes from the environment; docs/reference/settings.md lists them."""

from sagaops import clashes
from sagaops.settings.core import *  # noqa: F403

# isort: split
from sagaops.settings.access import *  # noqa: F403

clashes.require_ours("review")
