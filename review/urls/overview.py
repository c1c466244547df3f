from django.urls import path

from review.views import deliveries, overview, stops

urlpatterns = [
    path("overview", overview.overview, name="overview"),
    path("banners", stops.banners, name="banners"),
    path("workflows/<name>/halt", stops.throw, {"switch": stops.HALT}, name="workflow_halt"),
    path("workflows/<name>/unhalt", stops.throw, {"switch": stops.UNHALT}, name="workflow_unhalt"),
    path("participants/<name>/pause", stops.throw, {"switch": stops.PAUSE}, name="participant_pause"),
    path("participants/<name>/unpause", stops.throw, {"switch": stops.UNPAUSE}, name="participant_unpause"),
    path("notifications", deliveries.deliveries, name="deliveries"),
    path("notifications/retry", deliveries.retry_all, name="deliveries_retry"),
    path("notifications/<uuid:id>/retry", deliveries.retry, name="delivery_retry"),
    path("notifications/<uuid:id>/discard", deliveries.discard, name="delivery_discard"),
]
