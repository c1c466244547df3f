import os
from pathlib import Path

# What the demo takes from the environment. The rest could point it at a real installation.
DEMO_INHERITS = ("SAGAOPS_ALLOWED_HOSTS", "SAGAOPS_LOG_FORMAT", "SAGAOPS_LOG_LEVEL")


def home() -> Path:
    return Path(os.environ.get("SAGAOPS_HOME", "").strip() or "~/.sagaops").expanduser().resolve()


def move_into_demo() -> None:
    """Give this process and its children the demo's own home, database and broker. Call before setup."""
    folder = home() / "demo"
    for name in list(os.environ):
        if name.startswith(("SAGAOPS_", "CELERY_", "DATABASE_URL")) and name not in DEMO_INHERITS:
            del os.environ[name]
    os.environ.update(SAGAOPS_HOME=str(folder), SAGAOPS_DEMO="true")
    os.environ.setdefault("SAGAOPS_LOG_LEVEL", "warning")  # Or its staged faults would bury the logins.
