"""The manual's names, tables, diagrams and links, against the product."""

import argparse
import re

import pytest
from django.apps import apps
from django.conf import settings

from ledger.models import Run, Step
from ledger.rules.causes import CauseKind
from review.cases.permissions import ACTIONS
from review.models import Case
from sagaops import cli
from sagaops.api import api
from tests.docs.pages import MANUAL, PAGES, ROOT, blocks, quoted, rows

COMMANDS = {*cli._our_commands(), *cli.BORROWED}
VARIABLE = r"(SAGAOPS_[A-Z_]*[A-Z]|DATABASE_URL|CELERY_BROKER_URL)"


def variables_read():
    packages = [(ROOT / package).rglob("*.py") for package in cli.OUR_PACKAGES]
    source = "".join(path.read_text() for paths in packages for path in paths)
    # Two families take any name, and the groups of single sign-on are read in a loop over the roles.
    families = {f"{prefix}NAME" for prefix in re.findall(r'"(SAGAOPS_[A-Z]+_)"', source)}
    groups = {f"SAGAOPS_OIDC_{role.upper()}S" for role in settings.SAGAOPS_OIDC_GROUPS}
    return {*re.findall(rf'"{VARIABLE}"', source), *families, *groups} - {"SAGAOPS_ENV_DEMO_URL"}


def test_the_settings_page_has_every_variable_that_is_read_and_no_other():
    assert set(re.findall(f"`{VARIABLE}`", MANUAL["settings"])) == variables_read()


def test_no_page_names_a_variable_that_is_not_read():
    named = set(re.findall(rf"{VARIABLE}\b", "".join(MANUAL.values())))
    assert {name for name in named - variables_read() if not re.match("SAGAOPS_(ENV|SECRET)_", name)} == set()


def commands_shown(name):
    """The words after each `sagaops` that starts a command, in an example or in code font."""
    prose = re.sub(r"```.*?```", "", MANUAL[name], flags=re.DOTALL)
    examples = "".join(blocks(name, "sh")).replace("\\\n", " ")
    lines = [*quoted(prose), *(line.partition("#")[0] for line in examples.splitlines())]
    found = (re.search(r"(?:^|\$\(|bin/|demo )sagaops ([a-z][^|]*)", line.strip()) for line in lines)
    return [re.sub(r"[][]", "", command[1]).split() for command in found if command]


def parser_for(words):
    assert words[0] in COMMANDS, words
    parser = cli._load(words[0]).create_parser("sagaops", words[0])
    verbs = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    return verbs[0].choices[words[1]] if verbs else parser


def test_every_command_and_flag_that_a_page_shows_exists():
    shown = [words for name in MANUAL for words in commands_shown(name)]
    flags = [(words, word) for words in shown for word in words if word.startswith("--")]
    assert flags
    assert {words[0] for words in shown} <= COMMANDS
    assert [each for each in flags if each[1] not in parser_for(each[0])._option_string_actions] == []


def test_the_commands_page_lists_every_command():
    assert {words[0] for words in commands_shown("commands")} == COMMANDS


def test_the_api_page_lists_every_route_with_its_roles():
    def route(text):
        return re.sub(r"\{\w+\}", "{}", text.replace("/api/v1", ""))

    listed = {
        route(name): sorted(quoted(roles))
        for roles, routes in rows("api", "Routes")
        for name in quoted(routes)
        if " /" in name
    }
    assert listed == {
        route(f"{method.upper()} {path}"): operation["x-roles"]
        for path, methods in api.get_openapi_schema()["paths"].items()
        for method, operation in methods.items()
    }


def test_the_cases_page_lists_every_cause_and_action():
    causes = {name: label for name, label, _ in rows("cases", "Causes")}
    assert causes == {f"`{kind}`": kind.label for kind in CauseKind}
    assert {name for row in rows("cases", "Actions") for name in quoted(row[0])} == set(ACTIONS)


@pytest.mark.parametrize("model", [Run, Step, Case])
def test_a_state_diagram_has_every_state_and_only_real_transitions(model):
    page = MANUAL["architecture"]
    arrows = re.findall(r"(\w+) --> (\w+)", re.search(rf"%% {model.__name__}\n(.*?)```", page, re.DOTALL)[1])
    for old, new in arrows:
        assert new in {each.target for each in model(state=old).get_available_state_transitions()}, (old, new)
    states = {state for state, _ in model._meta.get_field("state").choices}
    assert {state for arrow in arrows for state in arrow} == states


def test_the_architecture_names_every_package_and_model_and_only_real_files():
    page, root = MANUAL["architecture"], PAGES[0].parent
    assert [file for file in re.findall(r"`([\w/]+\.py)`", page) if not (root / file).exists()] == []
    files = [*root.glob("ledger/*/__init__.py"), *root.glob("review/*/__init__.py")]
    packages = [file.parent.name for file in files]
    models = [each.__name__ for each in apps.get_models() if each.__module__.startswith(("ledger", "review"))]
    assert {name for name in (*packages, *models) if f"`{name}`" not in page} == {"migrations"}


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
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in MANUAL["README"]] == []
