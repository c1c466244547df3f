from django.urls import path

from review.views import drills

urlpatterns = [
    path("workflows/<name>/versions/<int:version>/drills", drills.drills, name="drills"),
    path("workflows/<name>/versions/<int:version>/record", drills.decision_record, name="decision_record"),
]
