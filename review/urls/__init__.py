from django.urls import include, path

urlpatterns = [
    path("", include("review.urls.account")),
    path("", include("review.urls.people")),
    path("", include("review.urls.queue")),
    path("", include("review.urls.case")),
    path("", include("review.urls.audit")),
    path("", include("review.urls.overview")),
    path("", include("review.urls.drills")),
    path("", include("review.urls.workflows")),
]
