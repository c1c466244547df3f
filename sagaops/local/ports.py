import argparse
import errno
import socket
import time

from django.core.management import CommandError

# The web process of a supervisor that was just killed needs a moment to let go of its port.
RELEASE_SECONDS = 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="Address to listen on (default: %(default)s).")
    parser.add_argument("--port", type=port, default=8000, help="Port to listen on (default: %(default)s).")


def port(text: str) -> int:
    if not 0 < int(text) < 2**16:
        raise argparse.ArgumentTypeError("a port is a number from 1 to 65535")
    return int(text)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def free_address(host: str, port: int) -> str:
    """The IP address for `host`, once the port is seen to be free.

    Granian would not complain by itself: it shares a port with any other Granian.
    """
    deadline = time.monotonic() + RELEASE_SECONDS
    while True:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            with socket.socket(family) as trial:
                trial.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                trial.bind((host, port))
                return trial.getsockname()[0]
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise CommandError(f"Cannot listen on {host} port {port}: {error.strerror}.") from None
            if time.monotonic() > deadline:
                raise CommandError(f"Port {port} is already in use: choose another with --port.") from None
        time.sleep(0.1)


def is_listening(address: str, port: int) -> bool:
    try:
        socket.create_connection((address, port), timeout=1).close()
    except OSError:
        return False
    return True
