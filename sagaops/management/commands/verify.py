from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.template.defaultfilters import pluralize
from rich.console import Console
from rich.progress import Progress, TaskID

from ledger.access.audit import Actor
from review.integrity import packets
from review.integrity.checkpoints import BadFile, CheckpointFile
from review.integrity.replay import Finding
from review.integrity.verifying import Verifier
from sagaops.management.arguments import MISUSE


class Command(BaseCommand):
    help = "Check that the journal and the audit log are as they were written. Exit 1 names what is not."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--against", type=Path, metavar="FILE", help="a checkpoint that was kept elsewhere"
        )
        parser.add_argument(
            "--packet", type=Path, metavar="FILE", help="check this evidence packet instead, with no database"
        )

    def needs_database(self, options: dict[str, Any]) -> bool:
        return not options["packet"]

    def handle(self, *, against: Path | None, packet: Path | None, **options: Any) -> None:
        try:
            kept = CheckpointFile(against) if against else None
            count = self.check_packet(packets.read(packet), kept) if packet else self.check_ledger(kept)
        except BadFile as error:
            raise CommandError(str(error), returncode=MISUSE) from None
        if count:
            raise CommandError(f"Found {count:,} alteration{pluralize(count)}.")
        self.stdout.write("No alteration was found.")

    def check_ledger(self, kept: CheckpointFile | None) -> int:
        console = Console(stderr=True)
        bars = Progress(
            console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
        )
        stages: dict[str, TaskID] = {}

        def show(stage: str, done: int, total: int) -> None:
            if stage not in stages:
                stages[stage] = bars.add_task(stage)
            bars.update(stages[stage], completed=done, total=total)

        def report(finding: Finding) -> None:
            bars.stop()  # Or the bars would be drawn over it.
            self.report(finding)
            bars.start()

        with bars:
            result = Verifier(kept, on_finding=report, on_progress=show).verify(Actor.shell())
        self.stdout.write(
            f"Checked {result.runs:,} run{pluralize(result.runs)}, {result.entries:,} journal entries "
            f"and {result.audit_entries:,} audit entries in {result.seconds:.1f} s."
        )
        if kept:
            self.stdout.write(f"Compared them with checkpoint {kept.heading.number}, {kept.heading.digest}.")
        return result.alterations

    def check_packet(self, packet: packets.Packet, kept: CheckpointFile | None) -> int:
        run = packet.run
        sealed = packets.sealed_heads(str(run.id), kept) if kept else {}
        findings = packets.check(packet, sealed)
        for finding in findings:
            self.report(finding)
        self.stdout.write(f"Checked the {len(packet.journal)} entries of {run.id}, up to {run.head}.")
        if masked := sum(bool(entry.payload and not entry.sealed) for entry in packet.journal):
            self.stdout.write(f"{masked} masked payload{pluralize(masked)} could not be checked.")
        if kept:
            covered = max((seq for seq in sealed if seq <= run.entries), default=0)
            if not covered and not findings:
                raise BadFile(f"{kept.path} seals no entry of this packet. Download both again, packet last.")
            self.stdout.write(f"The checkpoint seals it up to entry {covered}.")
            if max(sealed, default=0) > run.entries:
                self.stdout.write(
                    f"The packet is not the whole journal, which went on to entry {max(sealed)}."
                )
        return len(findings)

    def report(self, finding: Finding) -> None:
        # What was altered is quoted, and could hold a terminal's control characters.
        self.stdout.write("".join(each if each.isprintable() else "?" for each in str(finding)))
