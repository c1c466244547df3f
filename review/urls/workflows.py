from django.urls import path

from review.views import workflows

VERSION = "workflows/<name>/versions/<int:version>"

urlpatterns = [
    path("workflows", workflows.workflows, name="workflows"),
    path("workflows/<name>", workflows.workflow, name="workflow"),
    path("workflows/<name>/versions", workflows.history, name="policy_versions"),
    path(VERSION, workflows.version, name="policy_version"),
    path(f"{VERSION}/what-if", workflows.version_what_if, name="policy_what_if"),
    path(f"{VERSION}/export", workflows.export, name="policy_export"),
    path(f"{VERSION}/revert", workflows.revert, name="policy_revert"),
]
