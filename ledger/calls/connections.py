"""Sockets that obey one deadline, and the idle ones that are kept for the next call."""

import ipaddress
import os
import select
import socket
import ssl
import threading
import time
from collections import defaultdict, deque
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import Any

from ledger.calls.failures import TOO_LATE, NotSent
from ledger.calls.hosts import Origin

# A write that crosses the peer's idle close is an unknown. Few servers close in under 2 s (rule 1).
MAX_IDLE_SECONDS = 1.0
READ_BYTES = 64 * 1024

_WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)

Address = tuple[socket.AddressFamily, Any]

_idle: defaultdict[Origin, deque["Connection"]] = defaultdict(deque)
_resolving: dict[Origin, Future[list[Address]]] = {}
_lock = threading.Lock()
# Two processes on one socket would read each other's answers.
os.register_at_fork(after_in_child=_idle.clear)


class Connection:
    """A non-blocking socket: a socket's own timeout is per read, and costs extra system calls."""

    def __init__(self, origin: Origin, sock: socket.socket) -> None:
        sock.setblocking(False)
        self.origin = origin
        self.idle_since = time.monotonic()
        self._socket = sock
        self._readable = select.poll()
        self._readable.register(sock, select.POLLIN)

    def write(self, data: bytes, deadline: float) -> None:
        # Not from when the answer is read: a stalled process cannot tell how long that lay waiting.
        self.idle_since = time.monotonic()
        if self.idle_since >= deadline:
            raise NotSent(TOO_LATE)
        unsent = memoryview(data)
        while True:
            try:
                unsent = unsent[self._socket.send(unsent) :]
            except _WOULD_BLOCK:
                writable = select.poll()
                writable.register(self._socket, select.POLLOUT)
                writable.poll(_milliseconds_until(deadline))
            if not unsent:
                return
            if time.monotonic() >= deadline:
                raise TimeoutError

    def read(self, deadline: float) -> bytes:
        """Past the deadline it waits for nothing, but a thawed process gets what has arrived (rule 8)."""
        while True:
            wait = _milliseconds_until(deadline)
            self._readable.poll(wait)
            try:
                # READ_BYTES holds a whole TLS record, so none is left where poll cannot see it.
                return self._socket.recv(READ_BYTES)
            except _WOULD_BLOCK:
                if not wait:
                    raise TimeoutError from None

    def is_fresh(self) -> bool:
        # An idle connection has something to read only if the peer has closed it, or is out of step.
        return time.monotonic() - self.idle_since < MAX_IDLE_SECONDS and not self._readable.poll(0)

    def close(self) -> None:
        self._socket.close()


def take(origin: Origin, deadline: float) -> Connection:
    idle = _idle[origin]
    with suppress(IndexError):
        while True:
            connection = idle.pop()
            if connection.is_fresh():
                return connection
            connection.close()
    sock = _connect(origin, deadline)
    return Connection(origin, _shake_hands(sock, origin, deadline) if origin.tls else sock)


def give_back(connection: Connection) -> None:
    idle = _idle[connection.origin]
    idle.append(connection)
    # The newest is taken first, so those left over from a burst sink to the bottom and are closed here.
    with suppress(IndexError):
        if time.monotonic() - idle[0].idle_since > MAX_IDLE_SECONDS:
            idle.popleft().close()


@cache
def tls_context() -> ssl.SSLContext:
    """Trusts the system's authorities, or those in SSL_CERT_FILE."""
    return ssl.create_default_context()


def _connect(origin: Origin, deadline: float) -> socket.socket:
    addresses = _resolve(origin, deadline)
    failure: OSError = TimeoutError()
    for tried, (family, address) in enumerate(addresses):
        sock = None
        try:
            sock = socket.socket(family)
            # An address that swallows packets leaves time for the others.
            sock.settimeout(_seconds_until(deadline) / (len(addresses) - tried))
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            sock.connect(address)
        except OSError as error:
            failure = error
            if sock:
                sock.close()
        else:
            return sock
    raise NotSent(f"could not connect to {origin.authority} ({(failure.strerror or 'timed out').lower()})")


def _shake_hands(sock: socket.socket, origin: Origin, deadline: float) -> ssl.SSLSocket:
    with sock:  # Wrapping takes over the descriptor, so this closes it only on an early failure.
        try:
            sock.settimeout(_seconds_until(deadline))
            return tls_context().wrap_socket(sock, server_hostname=origin.host)
        except ssl.SSLCertVerificationError as error:
            reason = error.verify_message.rstrip(".")
            raise NotSent(f"the certificate of {origin.authority} is not trusted ({reason})") from None
        except OSError:
            raise NotSent(f"the TLS handshake with {origin.authority} failed") from None


def _resolve(origin: Origin, deadline: float) -> list[Address]:
    with suppress(ValueError):
        family = socket.AF_INET if ipaddress.ip_address(origin.host).version == 4 else socket.AF_INET6
        return [(family, (origin.host, origin.port))]
    # The system's resolver takes no timeout, so it gets a thread, shared by all who wait for that name.
    with _lock:
        answer = _resolving.get(origin)
        if answer is None:
            answer = Future()
            threading.Thread(target=_ask_resolver, args=(origin, answer), daemon=True).start()
            _resolving[origin] = answer
    try:
        return answer.result(_seconds_until(deadline))
    except TimeoutError:
        raise NotSent(f"the name {origin.host} was not resolved in time") from None
    except OSError:
        raise NotSent(f"the name {origin.host} could not be resolved") from None


def _ask_resolver(origin: Origin, answer: Future[list[Address]]) -> None:
    try:
        found = socket.getaddrinfo(origin.host, origin.port, type=socket.SOCK_STREAM)
        answer.set_result([(family, address) for family, *_, address in found])
    except OSError as error:
        answer.set_exception(error)
    finally:
        with _lock:
            del _resolving[origin]


def _seconds_until(deadline: float) -> float:
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise TimeoutError
    return seconds


def _milliseconds_until(deadline: float) -> float:
    return max(0.0, (deadline - time.monotonic()) * 1000)
