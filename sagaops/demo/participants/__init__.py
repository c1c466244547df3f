"""Sample participants on loopback, with their own books and faults on demand. They use no Django."""

from sagaops.demo.participants.faults import Fault
from sagaops.demo.participants.server import Server
from sagaops.demo.participants.world import World

__all__ = ["Fault", "Server", "World"]
