"""The product's settings, on a home folder of this process's own and deaf to the developer's environment."""

import atexit
import os
import shutil
import tempfile

from django.contrib.auth.hashers import PBKDF2PasswordHasher

for name in list(os.environ):
    if name.startswith(("SAGAOPS_", "CELERY_")) or name == "DATABASE_URL":
        del os.environ[name]
os.environ["SAGAOPS_HOME"] = tempfile.mkdtemp(prefix="sagaops-test-")
atexit.register(shutil.rmtree, os.environ["SAGAOPS_HOME"], ignore_errors=True)

from sagaops.settings import *  # noqa: E402, F403


class QuickHasher(PBKDF2PasswordHasher):
    """The real one is slow by design. A real web process can still check what this one makes."""

    iterations = 1


PASSWORD_HASHERS = ["tests.settings.QuickHasher"]
