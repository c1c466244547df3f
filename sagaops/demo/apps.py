from django.apps import AppConfig


class DemoConfig(AppConfig):
    name = "sagaops.demo"

    def ready(self) -> None:
        from sagaops.demo import staging  # noqa: F401  # Registers its duty.
