from django.urls import path

from review.views import history

urlpatterns = [
    path("runs", history.runs, name="runs"),
    path("audit", history.runs, name="audit"),
    path("integrity", history.runs, name="integrity"),
    path("runs/<uuid:run_id>/packet", history.runs, name="run_packet"),
    path("runs/<uuid:run_id>/erase", history.runs, name="run_erase"),
]
