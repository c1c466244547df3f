"""The manual's pages, and the examples and tables in them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MANUAL = {page.stem: page.read_text() for page in PAGES}


def blocks(name, language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL[name], re.DOTALL)


def rows(name, heading):
    """The cells of the first table under that heading."""
    table = re.search(rf"# {heading}\n.*?\|---\|\n(.*?)\n\n", MANUAL[name], re.DOTALL)[1]
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()]


def quoted(text):
    return re.findall(r"`([^`]+)`", text)


def policy_files():
    """The examples' policies, and the demo's."""
    paths = [*ROOT.glob("docs/examples/**/*.yaml"), *ROOT.glob("sagaops/demo/policies/*.yaml")]
    return [path for path in sorted(paths) if re.search("^workflow:", path.read_text(), re.MULTILINE)]
