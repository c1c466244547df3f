from django.urls import path

from review.views import drafts, editor, publishing, workflows

VERSION = "workflows/<name>/versions/<int:version>"
DRAFT = "workflows/<name>/draft"

urlpatterns = [
    path("workflows", workflows.workflows, name="workflows"),
    path("workflows/<name>", workflows.workflow, name="workflow"),
    path("workflows/<name>/versions", workflows.history, name="policy_versions"),
    path(VERSION, workflows.version, name="policy_version"),
    path(f"{VERSION}/what-if", workflows.version_what_if, name="policy_what_if"),
    path(f"{VERSION}/export", workflows.export, name="policy_export"),
    path(f"{VERSION}/revert", workflows.revert, name="policy_revert"),
    path("policies/new", drafts.new, name="policy_new"),
    path("policies/upload", drafts.upload, name="policy_upload"),
    path("policies/conductor", drafts.conductor, name="policy_import"),
    path("policies/conductor/answers", drafts.conductor_answers, name="policy_import_answers"),
    path(DRAFT, editor.matrix, name="draft"),
    path(f"{DRAFT}/what-if", editor.draft_what_if, name="draft_what_if"),
    path(f"{DRAFT}/source", drafts.source, name="draft_source"),
    path(f"{DRAFT}/source/check", drafts.check_source, name="draft_source_check"),
    path(f"{DRAFT}/publish", publishing.publish, name="draft_publish"),
    path(f"{DRAFT}/merge", publishing.catch_up, name="draft_merge"),
    path(f"{DRAFT}/discard", drafts.discard, name="draft_discard"),
    path(f"{DRAFT}/step/move", editor.move, name="draft_step_move"),
    *(path(f"{DRAFT}/{noun}", editor.part, {"noun": noun}, name=f"draft_{noun}") for noun in editor.FORMS),
    *(
        path(f"{DRAFT}/{noun}/check", editor.check_part, {"noun": noun}, name=f"draft_{noun}_check")
        for noun in editor.FORMS
    ),
    *(
        path(f"{DRAFT}/{noun}/remove", editor.remove, {"noun": noun}, name=f"draft_{noun}_remove")
        for noun in ("step", "participant")
    ),
]
