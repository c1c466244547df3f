from django.urls import path

from review.views import drills

_VERSION = "workflows/<name>/versions/<int:version>"

urlpatterns = [
    path(f"{_VERSION}/drills", drills.drills, name="drills"),
    path(f"{_VERSION}/drills/<int:pk>", drills.sheet, name="drill_sheet"),
    path(f"{_VERSION}/drills/<int:pk>/stop", drills.stop, name="drill_stop"),
    path(f"{_VERSION}/drills/simulated", drills.simulate, name="drill_simulate"),
    path(f"{_VERSION}/drills/real", drills.run_for_real, name="drill_real"),
    path(f"{_VERSION}/record", drills.decision_record, name="decision_record"),
]
