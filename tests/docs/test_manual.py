"""The manual's examples, diagrams and links, against the product."""

import json
import re
from pathlib import Path

import pytest

from ledger.access.audit import Actor
from ledger.commands.publishing import publish
from ledger.models import Run, Step
from review.models import Case
from tests.fixtures.people import api_as

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text()
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_first_policy_runs_as_the_readme_starts_it(shop, world, service):
    publish(Actor("admin"), re.search(r"```yaml\n(.*?)```", README, re.DOTALL)[1])
    world.on("charge").commit_then_drop()
    body = re.search(r"-d '(.*)'", README)[1]
    started = api_as(service).post("/runs", body, content_type="application/x-www-form-urlencoded")
    assert started.status_code == 201

    run = shop.after_work(Run.objects.get(key=json.loads(body)["key"]))
    assert (run.state, run.output) == ("completed", {"charge": "CH-2"})
    assert world.requests() == ["hold", "charge", "lookup"]


@pytest.mark.parametrize("model", [Run, Step, Case])
def test_a_state_diagram_has_every_state_and_only_real_transitions(model):
    page = (ROOT / "docs" / "architecture.md").read_text()
    arrows = re.findall(r"(\w+) --> (\w+)", re.search(rf"%% {model.__name__}\n(.*?)```", page, re.DOTALL)[1])
    for old, new in arrows:
        model.permit(old, new)
    states = {state for state, _ in model._meta.get_field("state").choices}
    assert {state for arrow in arrows for state in arrow} == states


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in README] == []
