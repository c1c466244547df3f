from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.template.defaultfilters import pluralize

from ledger.access.audit import Actor
from ledger.commands import restoring


class Command(BaseCommand):
    help = "After restoring a backup, and before any worker starts: put every unfinished run in review."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--reason", default="", help="For the audit log, such as which backup it was.")

    def handle(self, *, reason: str, **options: Any) -> None:
        try:
            held = restoring.quarantine_all(Actor.shell(), reason=reason.strip())
        except restoring.WorkersAlive as error:
            raise CommandError(str(error)) from None
        self.stdout.write(
            f"{held.runs:,} unfinished run{pluralize(held.runs, ' is,s are')} in review, "
            f"and {held.workflows:,} workflow{pluralize(held.workflows, ' is,s are')} halted."
        )
        if held.last_start:
            self.stdout.write(
                f"The ledger knows of no run started after {held.last_start:%Y-%m-%d %H:%M:%S} UTC. "
                "If callers started any, have them start those again, and then repeat this command."
            )
        self.stdout.write(
            "Then start the workers, and lift each halt once no caller can repeat an older start."
        )
