from django.apps import AppConfig


class LedgerConfig(AppConfig):
    name = "ledger"

    def ready(self) -> None:
        # Importing these registers their receivers and duties.
        from ledger import sweep  # noqa: F401
        from ledger.calls import python
        from ledger.commands import erasing  # noqa: F401
        from ledger.notify import courier, receivers  # noqa: F401
        from ledger.stops import halts, pauses, rates  # noqa: F401

        python.load()
