from django.apps import AppConfig


class ReviewConfig(AppConfig):
    name = "review"

    def ready(self) -> None:
        # Importing these registers their receivers and duties.
        from review import drills, receivers, upkeep  # noqa: F401
        from review.bulk import jobs  # noqa: F401
        from review.integrity import checkpoints  # noqa: F401
        from review.monitoring import tallies  # noqa: F401
