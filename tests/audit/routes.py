"""Who may use each address, what to send it, and what it writes to the audit log."""

import json
import re

from django.urls import URLResolver, get_resolver

from sagaops.api import api
from tests.fixtures.editor import attached
from tests.fixtures.people import PASSWORD
from tests.fixtures.statements import HEADER

# Anyone, signed in or not; then each role by a letter.
ROLES = {"o": "operator", "u": "auditor", "a": "admin", "s": "service"}
ANYONE, EVERYONE, STAFF = "*", "ouas", "oua"

VERSION = "/workflows/{name}/versions/{version}"
DRAFT = "/workflows/{name}/draft"
PARTS = ("step", "participant", "settings")

READS = {
    ANYONE: "/healthz /readyz /login /policy.schema.json",
    EVERYONE: """
        / /account /banners /metrics /search /runs/{id} /runs/{id}/output /runs/{id}/journal/{seq}
        /runs/{id}/journal/{seq}/before /api/v1/docs /api/v1/openapi.json /api/v1/search /api/v1/runs
        /api/v1/runs/{run_id} /api/v1/runs/{run_id}/journal /api/v1/workflows /api/v1/workflows/{name}
        /api/v1/participants /runs/{id}/steps/{step}/items /runs/{id}/steps/{step}/history
    """,
    STAFF: f"""
        /approvals/rejected /steps.{{format}} /reports /reports.{{format}} /reports/changes.{{format}}
        /queue /approvals /overview /notifications /cases/{{id}} /cases.{{format}} /runs /runs.{{format}}
        /bulk /bulk/{{id}} /workflows /workflows/{{name}} /workflows/{{name}}/versions {VERSION}
        {VERSION}/what-if {VERSION}/export {VERSION}/record {VERSION}/drills {VERSION}/drills/{{pk}}
        /api/v1/cases /api/v1/cases/{{case_id}} /api/v1/bulk /api/v1/bulk/{{job_id}}
        /statements/{{id}} /api/v1/bulk/{{job_id}}/items /api/v1{VERSION}
    """,
    "ua": """
        /audit /audit.{format} /integrity /integrity/checkpoint /integrity/runs/{run_id}
        /runs/{run_id}/packet /runs/{run_id}/packet.json /people /people/{pk} /api/v1/audit
        /api/v1/checkpoint /api/v1/runs/{run_id}/packet
    """,
    "oa": "/cases/{id}/news",
    "ou": "/runs/{id}/files/{file_id} /api/v1/runs/{run_id}/files/{file_id}",
    "a": f"{DRAFT} {DRAFT}/what-if",
}

CALL = {"http_request": {"uri": "http://127.0.0.1:9000/quotes", "method": "GET"}}
TASK = {"taskReferenceName": "quote", "type": "HTTP", "inputParameters": CALL}
STATEMENT = f"{HEADER}\nCH-2,charge,ORD-8,49.00,EUR"
WHY = {"reason": "Checked."}
NEW_PASSWORD = {"new_password1": "another long password", "new_password2": "another long password"}
# These take a POST, and store nothing.
STORES_NOTHING = None
# A preview fixes a list of cases and changes none of them. Starting it is what is audited.
PREVIEW = "a preview"


def writes(scene):
    """By address: who may, the kind of audit entry, what to send, and any values for the path."""
    revision = {"revision": scene.draft.revision, "based_on": 2}
    order = {"workflow": "order", "key": "NEW", "input": scene.input}
    conductor = json.dumps({"name": "imported", "tasks": [TASK]})
    claim = {"version": scene.unclaimed.version}
    event = {"workflow": "waiting", "key": "WAITS", "event": "packed", "id": "E-1"}
    waiting = {"id": scene.waiting.id, "run_id": scene.waiting.id, "step": "sign_off"}
    both = {
        "/workflows/{name}/halt": ("oa", "workflow.halt", WHY),
        "/workflows/{name}/unhalt": ("oa", "workflow.unhalt", WHY, {"name": "booking"}),
        "/participants/{name}/pause": ("oa", "participant.pause", WHY, {"name": "payments"}),
        "/participants/{name}/unpause": ("oa", "participant.unpause", WHY, {"name": scene.paused}),
    }
    return {
        **both,
        **{f"/api/v1{path}": row for path, row in both.items()},
        "/api/v1/runs": ("s", "run.start", order),
        "/api/v1/runs/batch": ("s", "run.start", {"runs": [order]}),
        "/api/v1/runs/{run_id}/cancel": ("os", "run.cancel", WHY, {"run_id": scene.unclaimed.run_id}),
        "/api/v1/events": ("s", "run.event", event),
        "/api/v1/runs/{run_id}/approvals/{step}": ("o", "run.approve", WHY | {"approved": True}, waiting),
        "/runs/{id}/approvals/{step}/approve": ("o", "run.approve", WHY, waiting),
        "/runs/{id}/approvals/{step}/reject": ("o", "run.reject", WHY, waiting),
        "/api/v1/cases/claim-next": ("o", "case.claim", {}),
        "/api/v1/cases/{case_id}/{action}": ("o", "case.claim", claim),
        **dict.fromkeys(
            ("/cases/{id}/files", "/api/v1/cases/{case_id}/files"), ("o", "file.upload", b"Seen.")
        ),
        "/api/v1/bulk": ("oa", PREVIEW, {"action": "assign", "to": "operator", "filter": {}}),
        "/api/v1/bulk/{job_id}/start": ("o", "bulk.start", {}),
        "/api/v1/bulk/{job_id}/stop": ("oa", "bulk.stop", {}, {"job_id": scene.running_job.id}),
        "PUT /api/v1/workflows/{name}": ("a", "policy.publish", scene.policy | {"description": "Third."}),
        "/runs/{id}/cancel": ("os", "run.cancel", WHY, {"id": scene.unclaimed.run_id}),
        "/runs/{id}/erase": ("a", "run.erase", WHY),
        "/integrity/acknowledge": ("a", "verify.acknowledge", WHY),
        "/integrity/{pk}/acknowledge": ("a", "verify.acknowledge", WHY, {"pk": scene.alteration.pk}),
        "/integrity/runs/{run_id}/acknowledge": ("a", "verify.acknowledge", WHY),
        "/cases/{id}/{action}": ("o", "case.claim", claim | {"seq": scene.unclaimed.run.seq}),
        "/approvals/rejected/{pk}/dismiss": ("o", "rejection.read", {}, {"pk": scene.rejected.pk}),
        "/queue/claim-next": ("o", "case.claim", {}),
        "/bulk/preview": ("oa", PREVIEW, {"action": "assign", "to": "operator", "everything": "on"}),
        "/bulk/{id}/follow-up": ("o", PREVIEW, {"action": "claim"}),
        "/bulk/{id}/start": ("o", "bulk.start", {}),
        "/bulk/{id}/stop": ("oa", "bulk.stop", {}, {"id": scene.running_job.id}),
        "/statements": ("o", "statement.upload", {"participant": "payments", "file": attached(STATEMENT)}),
        "/statements/{id}/read": ("o", "statement.preview", scene.mapping, {"id": scene.unread.id}),
        "/statements/{id}/confirm": ("o", "statement.confirm", WHY, {"id": scene.previewed.id}),
        "/statements/{id}/discard": ("o", "statement.discard", {}, {"id": scene.unread.id}),
        "/notifications/retry": ("oa", "delivery.retry", {}),
        "/notifications/{id}/retry": ("oa", "delivery.retry", {}),
        "/notifications/{id}/discard": ("oa", "delivery.discard", WHY),
        f"{VERSION}/revert": ("a", "policy.publish", WHY | {"based_on": 2}),
        f"{VERSION}/drills/simulated": ("oa", "drill.simulate", {}),
        f"{VERSION}/drills/real": (
            "a",
            "drill.real",
            {"sample": json.dumps(scene.input | {"order_id": "${run.key}"}), "understood": "on"},
            {"version": 2},
        ),
        f"{VERSION}/drills/{{pk}}/stop": ("oa", "drill.stop", {}),
        "/policies/new": (
            "a",
            "draft.edit",
            {"name": "fresh", "step": "a", "participant": "b", "url": "${env.B}"},
        ),
        "/policies/upload": (
            "a",
            "draft.edit",
            {"file": attached(json.dumps(scene.policy | {"workflow": "up"}))},
        ),
        "/policies/conductor": ("a", STORES_NOTHING, {"workflow": attached(conductor)}),
        "/policies/conductor/answers": (
            "a",
            "draft.edit",
            {"workflow": conductor, "name": "imported", "irreversible-0": "none"},
        ),
        f"{DRAFT}/source": ("a", "draft.edit", revision | {"source": json.dumps(scene.policy)}),
        f"{DRAFT}/source/check": ("a", STORES_NOTHING, {"source": "steps: []"}),
        f"{DRAFT}/publish": ("a", "policy.publish", revision | WHY),
        f"{DRAFT}/merge": (
            "a",
            "draft.merge",
            {"revision": scene.outdated.revision, "version": 2, "clash-0": "mine"},
            {"name": "booking"},
        ),
        f"{DRAFT}/discard": ("a", "draft.discard", revision),
        **{f"{DRAFT}/{part}/check": ("a", STORES_NOTHING, {"name": "x"}) for part in PARTS},
        f"{DRAFT}/settings": ("a", "draft.edit", scene.form("settings")),
        f"{DRAFT}/step": ("a", "draft.edit", scene.form("step", "ship"), {"?": "name=ship"}),
        f"{DRAFT}/step/move": ("a", "draft.edit", revision, {"?": "name=reserve"}),
        f"{DRAFT}/step/remove": ("a", "draft.edit", revision, {"?": "name=ship"}),
        f"{DRAFT}/participant": ("a", "draft.edit", scene.form("participant", "stock"), {"?": "name=stock"}),
        f"{DRAFT}/participant/remove": ("a", "draft.edit", revision, {"?": "name=stock"}),
        "/people/add": ("a", "user.add", {"username": "new", "roles": "operator"}),
        "/people/{pk}/access": ("a", "user.roles", {"roles": "auditor"}),
        "/people/{pk}/password": ("a", "user.password", NEW_PASSWORD),
        "/people/{pk}/deactivate": ("a", "user.deactivate", {}),
        "/people/{pk}/reactivate": ("a", "user.reactivate", {}, {"pk": scene.leaver.pk}),
        "/people/{pk}/link": ("a", "user.link", {"identity": scene.newcomer.pk}),
        "/people/{pk}/unlink": ("a", "user.unlink", {}, {"pk": scene.leaver.pk}),
        "/people/{pk}/tokens": ("a", "token.create", {"name": "new", "days": 30}),
        "/people/tokens/{pk}/revoke": ("a", "token.revoke", {}, {"pk": scene.colleague.tokens.get().pk}),
        # Their own account is all that an auditor can change.
        "/account": (EVERYONE, "user.password", NEW_PASSWORD | {"old_password": PASSWORD}),
        "/login": (ANYONE, "session.sign_in", {"username": "colleague", "password": PASSWORD}),
        "/logout": (ANYONE, "session.sign_out", {}),
    }


# A participant's signature takes the place of a role, and the run's journal that of the audit log.
SIGNED = {"/callbacks/{token}", "/hooks/{workflow}/{participant}"}


def routes():
    """Every path that the site serves, and for the API each method of it."""

    def walk(resolver, prefix):
        for each in resolver.url_patterns:
            path = prefix + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", str(each.pattern))
            yield from walk(each, path) if isinstance(each, URLResolver) else [path]

    paths = set(walk(get_resolver(), "/")) - {"/api/v1/"}
    operations = {
        (method.upper(), path)
        for path, methods in api.get_openapi_schema()["paths"].items()
        for method in methods
    }
    return paths, operations


def split(name):
    method, _, path = name.rpartition(" ")
    return method or "POST", path


def allowed(letters):
    return [None, *ROLES.values()] if letters == ANYONE else [ROLES[letter] for letter in letters]
