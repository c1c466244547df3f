from django.conf import settings
from django.urls import include, path

from sagaops import health

urlpatterns = [
    path("healthz", health.healthz, name="healthz"),
    path("", include("review.urls")),
]

if settings.SAGAOPS_DEMO:
    urlpatterns.append(path("demo/", include("sagaops.demo.urls")))
