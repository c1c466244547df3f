"""What the commands share in taking their arguments."""

from pathlib import Path

from django.core.management.base import CommandError

from ledger.policy.limits import MAX_POLICY_BYTES

# The exit status when an argument, a file, a setting or the database cannot be used at all.
# What is read and found at fault gives 1.
MISUSE = 2


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_POLICY_BYTES + 1)
    except OSError as error:
        raise CommandError(f"Cannot read {path}: {error.strerror}.", returncode=MISUSE) from None
    if len(content) > MAX_POLICY_BYTES:
        raise CommandError(f"Cannot read {path}: it is larger than 1 MB.", returncode=MISUSE)
    return content
