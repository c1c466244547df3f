from django.apps import AppConfig


class AccessConfig(AppConfig):
    name = "ledger.access"
    label = "access"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from ledger.access import receivers  # noqa: F401
