from django.urls import path

from review.views import queue

urlpatterns = [
    path("queue", queue.queue, name="queue"),
    path("search", queue.queue, name="search"),
]
