"""docs/start/tutorial.md, typed in as a reader would. The test's own server stands in for `sagaops up`."""

import os
import re
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

from ledger.models import Run
from ledger.notify import sending
from sagaops.local.ports import is_listening
from tests.docs.pages import MANUAL, blocks
from tests.fixtures.stack import Processes, free_port
from tests.kit.app import SHOP

# The file that it goes into, if any, and the block.
BLOCK = re.compile(r"(?:(Save as|Add to the end of) `(\S+)`:\n\n)?```\w+\n(.*?)```", re.DOTALL)


def test_the_page_shows_the_example_shop():
    saved = {name: text for how, name, text in BLOCK.findall(MANUAL["tutorial"]) if how == "Save as"}
    assert len(saved) == 4
    assert saved == {name: (SHOP / name).read_text() for name in saved}


def test_the_tutorial_ends_in_a_working_saga(python, live_server, shop, database_url, tmp_path, monkeypatch):
    port = free_port()
    page = MANUAL["tutorial"].replace("http://127.0.0.1:8000", live_server.url).replace(":8001", f":{port}")
    env = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "DATABASE_URL": database_url}

    def type_in(commands):
        command = ["bash", "-eo", "pipefail", "-c", commands]
        ran = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=90)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    with Processes(tmp_path / "logs") as terminals:
        for how, name, text in BLOCK.findall(page):
            if name:
                with (tmp_path / name).open("w" if how == "Save as" else "a") as file:
                    file.write(text)
            elif "pip install" in text:  # It would need the network.
                (tmp_path / "server").symlink_to(Path(sys.executable).parents[1])
                (tmp_path / ".venv").symlink_to(python.parents[1])
            elif "sagaops up" in text:
                for line in type_in(". ./env.sh; env").splitlines():
                    if line.startswith(("SAGAOPS_ENV_", "SAGAOPS_SECRET_")):
                        monkeypatch.setenv(*line.split("=", 1))
            elif "runserver" in text:
                terminals.spawn("shop", ["bash", "-c", f"cd '{tmp_path}'; {text.strip()} --noreload"], env)
                terminals.wait_for("shop", lambda: is_listening("127.0.0.1", port))
            else:
                printed = type_in(text)
                shop.work()
                sending.deliver_due(threading.Event())

    assert printed == "".join(re.findall(r"# (.*)", blocks("tutorial", "sh")[-1]))
    assert dict(Run.objects.values_list("key", "state")) == {"order-1": "completed", "order-2": "compensated"}
    query = "SELECT order_key, released FROM store_reservation; SELECT order_key, refunded FROM store_payment"
    with closing(sqlite3.connect(tmp_path / "db.sqlite3")) as books:
        assert [sorted(books.execute(each)) for each in query.split(";")] == [
            [("order-1", 0), ("order-2", 1)],
            [("order-1", 0)],
        ]
