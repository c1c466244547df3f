"""Serve the sample participants on loopback. With no port given, it prints their address."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path

from sagaops.demo.participants import Server, World
from sagaops.local.supervisor import stop_with_supervisor


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m sagaops.demo.participants", description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--books", type=Path, help="a file in which the books outlive a restart")
    options = parser.parse_args()
    stop_with_supervisor()
    try:
        server = Server(World(options.books), options.port)
    except (OSError, OverflowError) as error:
        sys.exit(f"The sample participants cannot start on port {options.port}: {error}.")
    if not options.port:
        print(server.url, flush=True)
    with suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
