from django.apps import AppConfig


class SagaopsConfig(AppConfig):
    name = "sagaops"

    def ready(self) -> None:
        from sagaops import celery, checks  # noqa: F401  # Each registers itself.
