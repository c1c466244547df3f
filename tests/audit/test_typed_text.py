"""A redacted value is typed into every box that the site's forms and its API have, and then looked for."""

import json
import re
from base64 import b64decode
from collections import defaultdict
from html.parser import HTMLParser
from urllib.parse import urlencode, urljoin, urlsplit

import pytest
from django.core.management import call_command
from django.urls import resolve

from ledger.access.audit import Actor
from ledger.background import redacted
from ledger.holds import halts, pauses
from ledger.models import PolicyVersion, RedactedValue, Run, UnreadRuns, Workflow
from review.bulk import jobs, previews
from review.cases.permissions import ACTIONS
from review.integrity import alterations
from review.integrity.replay import Discrepancy
from review.models import Alteration, BulkJob, Case, DrillSheet
from review.policies import drafts, drills
from sagaops.api import api
from tests.audit.routes import READS, ROLES, VERSION, split, writes
from tests.audit.test_privacy import dump, holds
from tests.fixtures.forms import ConsoleClient
from tests.fixtures.people import ApiClient, signed_in
from tests.review.pages import text_of

MARKER = "zq7marker"
EMAIL = f"{MARKER}@example.org"

# What docs/reference/privacy.md says is kept as typed: policies, events, and the names of runs and people.
EXACT = (
    r"/policies/.*|.*/draft/(?!publish|merge).*|/api/v1/(events|runs(/batch)?)|/people/(add|\{pk\}/access)"
)
# A value that the engine will act on is its run's own data, so these are typed only on the marker's run.
OWN_DATA = r"output|value\..*|patch|field-.*"
QUERIES = {"/packet": "payloads=true", "/api/v1/audit": "limit=1000", "/search": "q=OWNER"}
# What docs/reference/privacy.md says cannot be removed, if it is older than the value's listing.
SEALED = (
    r"/(runs|cases|audit)\.\{format\}|.*/(publish|revert|tokens)|/api/v1/workflows/\{name\}|a job|a refusal"
)
CASE, API_CASE = "/cases/{id}/{action}", "/api/v1/cases/{case_id}/{action}"


class Boxes(HTMLParser):
    """The text boxes of a page's forms, by method and route."""

    def __init__(self, found, address, page):
        super().__init__()
        self.found, self.address, self.form = found, address, None
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "form":
            target = given.get("hx-post") or given.get("hx-get") or given.get("action") or ""
            route = re.sub(
                r"<(?:\w+:)?(\w+)>", r"{\1}", resolve(urlsplit(urljoin(self.address, target)).path).route
            )
            self.form = "POST" if "hx-post" in given or given.get("method") == "post" else "GET", f"/{route}"
        is_box = tag == "textarea" or (
            tag == "input" and given.get("type", "text") in ("text", "search", "email")
        )
        if is_box and given.get("name") and "readonly" not in given:
            self.found[self.form].add(given["name"])


def boxes_of_the_api(found):
    schema = api.get_openapi_schema()

    def text_in(node, name):
        node = schema["components"]["schemas"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node
        if node.get("type") == "string" and not node.keys() & {"enum", "const", "format"}:
            yield name
        for each in (*node.get("anyOf", ()), *node.get("allOf", ())):
            yield from text_in(each, name)
        for field, each in node.get("properties", {}).items():
            yield from text_in(each, f"{name}.{field}".lstrip("."))

    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            body = operation.get("requestBody", {}).get("content", {}).get("application/json", {})
            found[method.upper(), path].update(filter(None, text_in(body.get("schema", {}), "")))
            for parameter in (each for each in operation["parameters"] if each["in"] == "query"):
                found[method.upper(), path].update(text_in(parameter["schema"], f"?{parameter['name']}"))


class Typist:
    """Each text has a number beside the marker, by which it is seen to have been stored."""

    def __init__(self, scene, cast):
        self.scene, self.cast, self.typed = scene, cast, {}
        self.pages = {role: signed_in(user) for role, user in cast.items()}

    def text(self, route, box):
        self.typed[number := f"box{len(self.typed):03}"] = route, box
        return f"{number} {EMAIL}"

    def find_boxes(self):
        found, scene = defaultdict(set), self.scene
        boxes_of_the_api(found)
        pages = [(letters, scene.address(path)) for letters, paths in READS.items() for path in paths.split()]
        pages += [(row[0], scene.address(split(name)[1], *row[3:])) for name, row in writes(scene).items()]
        for action in ACTIONS:
            pages += [("o", f"/cases/{scene.claimed.id}/{action}?version={scene.claimed.version}&seq=99")]
        pages += [("o", scene.assigning.get_absolute_url())]
        for letters, address in pages:
            client = (
                ConsoleClient()
                if letters == "*"
                else self.pages["admin" if "a" in letters else ROLES[letters[0]]]
            )
            if not address.startswith("/api/") and "html" in (page := client.get(address)).get(
                "Content-Type", ""
            ):
                Boxes(found, address, page.text)
        return {form: sorted(boxes) for form, boxes in found.items() if boxes}

    def send(self, role, method, address, data):
        query = {name[1:]: data.pop(name) for name in list(data) if name.startswith("?")}
        address += urlencode(query)
        if not address.startswith("/api/"):
            client = ConsoleClient() if role is None else self.pages[role]
            return client.post(address, data) if method == "POST" else client.get(address + urlencode(data))
        for name in [name for name in data if "." in name]:
            outer, _, inner = name.partition(".")
            data[outer] = data.get(outer, {}) | {inner: data.pop(name)}
        return ApiClient(self.scene.tokens[role]).send(method, address.removeprefix("/api/v1"), data)

    def act(self, run, action, boxes, *, route=CASE, **data):
        case = Case.objects.filter(run=run).latest("id")
        data |= {box: self.text(route, box) for box in boxes} | {"version": case.version}
        data |= {"seq": case.run.seq} if route == CASE else {}
        address = route.format(id=case.id, case_id=case.id, action=action)
        answer = self.send("operator", "POST", f"{address}?", data)
        assert answer.status_code < 400, f"{action}: {text_of(answer)}"


def type_into_filters(typist, boxes):
    """One at a time, since a page with a filter that it cannot read exports nothing."""
    scene = typist.scene
    for (method, route), names in boxes.items():
        for name in names if method == "GET" else ():
            for path in [route, *([f"{route}.{{format}}"] if route in ("/runs", "/audit") else [])]:
                typist.send("auditor", "GET", scene.address(path), {name: typist.text(path, name)}).getvalue()
    for name in boxes["GET", "/api/v1/cases"]:
        typist.send("auditor", "GET", "/cases.csv?", {name: typist.text("/cases.{format}", name)}).getvalue()
    assert (
        typist.send("auditor", "POST", f"/workflows/{typist.text('a refusal', 'path')}/halt?", {}).status_code
        == 403
    )


def type_into_forms(typist, boxes):
    scene, table = typist.scene, {split(name): row for name, row in writes(typist.scene).items()}
    for (method, route), names in boxes.items():
        if method == "GET" or re.fullmatch(EXACT, route) or route in (CASE, API_CASE, "/runs/{id}/erase"):
            continue
        letters, _, data, *given = table[method, route]
        for name in names:
            text = typist.text(route, name)
            if isinstance(data, bytes):
                address = scene.address(route).removeprefix("/api/v1") + urlencode({"name": text})
                assert ApiClient(scene.tokens["operator"]).post(address, data).status_code == 201
                continue
            if name == "sample":
                text = json.dumps(json.loads(data[name]) | {"email": text})
            values, more = something_to_act_on(typist, route)
            role, address = ROLES.get(letters[0]), scene.address(route, dict(*given) | values)
            assert typist.send(role, method, address, data | more | {name: text}).status_code < 500
            jobs.work()
    stop_drills()


def something_to_act_on(typist, route):
    """Values for the address, and for the form, where the last submit may have used the scene's up."""
    scene, admin, number = typist.scene, Actor.of(typist.cast["admin"]), len(typist.typed)
    latest = Workflow.objects.get(name="order").policy.version
    match route.rpartition("/")[2]:
        case "start":
            to = "colleague" if scene.shop.case(scene.other).owner == "operator" else "operator"
            operator, scope = Actor.of(typist.cast["operator"]), typist.text("a job", "scope")
            job = previews.prepare(operator, "assign", scene.other.cases.all(), scope=scope, to=to)
            return {"id": job.id, "job_id": job.id}, {}
        case "cancel":
            run = scene.shop.start("booking", f"BKG-{number}")
            return {"id": run.id, "run_id": run.id}, {}
        case "approve" | "reject" if "/approvals/" in route:
            run = scene.shop.run("asks", f"ASK-{number}", like="booking")
            return {"id": run.id}, {}
        case "revert":
            return {}, {"based_on": latest}
        case "publish":
            with drafts.editing(admin, "order") as draft:
                draft.based_on = latest
            return {}, {"revision": draft.revision}
        case "real":
            stop_drills()
        case "halt" | "unhalt" as switch:
            (halts.unhalt if switch == "halt" else halts.halt)(admin, "booking", reason="Again.")
            return {"name": "booking"}, {}
        case "pause" | "unpause" as switch:
            (pauses.unpause if switch == "pause" else pauses.pause)(admin, scene.paused, reason="Again.")
            return {"name": scene.paused}, {}
        case "acknowledge":
            alterations.keep([Discrepancy("order/ORD-10", f"Finding {number}.", str(scene.claimed.run_id))])
            return {"pk": Alteration.objects.latest("id").pk, "run_id": scene.claimed.run_id}, {}
    return {}, {}


def stop_drills():
    for sheet in DrillSheet.objects.filter(finished_at=None):
        drills.stop(Actor.shell(), sheet)


def type_into_cases(typist, boxes):
    owner, other = typist.scene.owner, typist.scene.claimed.run
    known = {"reason", "evidence", "step", "to", "until"}  # The last three take only a name or a time.
    for route in (CASE, API_CASE):
        assert {box for box in boxes["POST", route] if not re.fullmatch(OWN_DATA, box)} <= known
    typist.act(owner, "claim", [])
    found = {"target": "charge.do", "happened": "yes"}
    for run in (other, owner):
        typist.act(run, "note", ["reason"])
        typist.act(run, "note", ["reason"], route=API_CASE)
    typist.act(other, "attest", ["evidence"], **found, output='{"id": "CH-9"}')
    typist.act(other, "compensate", ["reason"])
    typist.act(owner, "attest", ["evidence", "value.charge.id"], **found, output=json.dumps({"to": EMAIL}))
    typist.act(owner, "resume", ["reason"], route=API_CASE)
    last = typist.scene.unclaimed.run
    typist.act(last, "claim", [])
    happened = {"step": "charge", "happened": True, "output": {"id": "CH-8"}}
    typist.act(last, "attest", ["reason", "evidence"], route=API_CASE, **happened)
    typist.scene.shop.work()


def shown_to_an_auditor(typist):
    scene, client = typist.scene, typist.pages["auditor"]
    paths = [path for letters, paths in READS.items() if "u" in letters for path in paths.split()]
    kinds = {
        ("/runs/{id}/steps/",): [{}],  # Only one run has such steps.
        ("/runs/{", "/api/v1/runs/{"): [{"id": id, "run_id": id} for id in scene.worded_runs()],
        ("/cases/{", "/api/v1/cases/{"): [{"id": case.id, "case_id": case.id} for case in Case.objects.all()],
        ("/bulk/{", "/api/v1/bulk/{"): [{"id": job.id, "job_id": job.id} for job in BulkJob.objects.all()],
        (VERSION, f"/api/v1{VERSION}"): [
            {"version": each.version} for each in PolicyVersion.objects.filter(reason__contains="box")
        ],
    }
    addresses = set()
    for path in (
        path for path in paths if not path.endswith(("/drills/{pk}", "/what-if", "/docs", "/openapi.json"))
    ):
        for values in next((each for starts, each in kinds.items() if path.startswith(starts)), [{}]):
            query = next((query for part, query in QUERIES.items() if part in path), "")
            addresses.add(scene.address(path, values) + query)
    shown = {address: client.get(address, follow=True) for address in sorted(addresses)}
    assert {address: each.status_code for address, each in shown.items() if each.status_code != 200} == {}
    texts = {address: each.getvalue().decode() for address, each in shown.items()}
    for address, text in list(texts.items()):
        sealed = [b64decode(each).decode("latin-1") for each in re.findall(r'"sealed": ?"([^"]+)"', text)]
        texts[address] = "".join([text, *sealed]).lower()
    return texts


def beside_the_marker(typist, text):
    """The boxes whose text is there unmasked."""
    plain = text + "".join(
        bytes.fromhex(each).decode("latin-1") for each in re.findall(r"\\x((?:[0-9a-f]{2})+)", text)
    )
    return {typist.typed[number] for number in re.findall(rf"(box\d+)(?: |\+|%20){MARKER}", plain)}


@pytest.mark.parametrize(
    "before_upgrade", [False, True], ids=["typed today", "typed before values were listed"]
)
def test_a_marker_typed_anywhere_is_shown_nowhere_and_is_erased(
    transactional_db,
    scene,
    shop,
    cast,
    database_url,
    verify,
    download,
    before_upgrade,
):
    operator = cast["operator"]
    scene.shop, scene.owner = shop, shop.run("order", "OWNER", email=EMAIL)
    scene.other, claimed = shop.run("order", "ORD-9"), shop.run("order", "ORD-10")
    scene.claimed = shop.act(operator, claimed, "claim")
    jobs.stop(Actor.of(operator), scene.running_job.id)
    scene.assigning = previews.prepare(
        Actor.of(operator), "assign", scene.other.cases.all(), scope="All", to="operator"
    )
    shop.publish(
        "booking", workflow="asks", steps=[{"name": "sign_off", "approval": {"ask": "Go?"}}], output=None
    )
    scene.worded_runs = lambda: Run.objects.exclude(key="ORD-7").values_list("id", flat=True)
    typist = Typist(scene, cast)
    boxes = typist.find_boxes()
    if before_upgrade:
        RedactedValue.objects.all().delete()

    type_into_filters(typist, boxes)
    type_into_forms(typist, boxes)
    type_into_cases(typist, boxes)
    call_command("erase", "order", "ORD-7", reason=typist.text("sagaops erase", "reason"))
    if before_upgrade:
        UnreadRuns.objects.bulk_create(UnreadRuns(policy=each) for each in PolicyVersion.objects.all())
        redacted.read_older_runs()

    shown = shown_to_an_auditor(typist)
    assert [address for address, text in shown.items() if MARKER in text] == []
    seen = {typist.typed[number] for text in shown.values() for number in re.findall(r"box\d{3}", text)}
    worded = {(route, box) for route, box in typist.typed.values() if re.search("reason|evidence|scope", box)}
    assert len(worded) > 20
    assert worded | {("/runs.{format}", "key"), ("a refusal", "path")} <= seen
    checkpoint = download("/integrity/checkpoint")
    packet = download(f"/runs/{scene.other.id}/packet.json", payloads="true")
    assert holds(dump(database_url), MARKER)

    for _ in range(2):
        reason = typist.text("/runs/{id}/erase", "reason")
        typist.send("admin", "POST", f"/runs/{scene.owner.id}/erase?", {"reason": reason})
    dumped = dump(database_url)
    left = beside_the_marker(typist, dumped)
    assert [(route, box) for route, box in left if not (before_upgrade and re.fullmatch(SEALED, route))] == []
    assert holds(dumped, MARKER) == before_upgrade
    assert [address for address, text in shown_to_an_auditor(typist).items() if MARKER in text] == []
    for more in ([], [f"--packet={packet}"]):
        status, said = verify(f"--against={checkpoint}", *more)
        assert status == 0, said
