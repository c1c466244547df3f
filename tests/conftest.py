from pathlib import Path

pytest_plugins = [
    f"tests.fixtures.{module.stem}" for module in sorted(Path(__file__).parent.glob("fixtures/[!_]*.py"))
]
