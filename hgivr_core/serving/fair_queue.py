"""Admits requests up to each client's limits, and grants slots to clients in rotation.

A client chooses its own session id, so only the address limit binds a script. That limit is large
enough for a class behind one address, and the rotation keeps such a backlog from delaying others.
"""

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Self

from hgivr_core.errors import HgivrError


class QueueFullError(HgivrError):
    """A request is over one of the queue's limits. An HTTP route answers it with status 503."""


@dataclass(frozen=True)
class Client:
    """The sender of a request.

    Attributes:
        address: The key that the address limit counts.
        session: The id of a page or a connection. Without one, only the address limit applies.
    """

    address: str
    session: str | None = None

    @classmethod
    def from_host(cls, host: str, session: str | None = None) -> Self:
        """Return the client at `host`. An IPv6 /64 network, one subscriber's, is one address."""
        try:
            address = ip_address(host)
        except ValueError:
            return cls(host, session)
        if isinstance(address, IPv6Address):
            host = str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
        return cls(host, session)


@dataclass(frozen=True, kw_only=True)
class QueueLimits:
    """The maximum numbers of admitted requests, both waiting and running. None is no limit."""

    per_session: int | None = None
    per_address: int | None = None
    total: int


@dataclass(frozen=True, eq=False)
class Ticket:
    """One admitted request of `client`."""

    client: Client
    has_slot: threading.Event = field(default_factory=threading.Event)


@dataclass
class _SlotPool:
    size: int
    running: list[Ticket] = field(default_factory=list)
    waiting: list[Ticket] = field(default_factory=list)

    def add(self, ticket: Ticket) -> None:
        self.waiting.append(ticket)
        self._interleave(lambda client: client.session)
        self._interleave(lambda client: client.address)
        self._grant_slots()

    def remove(self, ticket: Ticket) -> None:
        (self.running if ticket.has_slot.is_set() else self.waiting).remove(ticket)
        ticket.has_slot.clear()
        self._grant_slots()

    def _grant_slots(self) -> None:
        while self.waiting and len(self.running) < self.size:
            self.running.append(self.waiting.pop(0))
            self.running[-1].has_slot.set()

    def _interleave(self, get_key: Callable[[Client], str | None]) -> None:
        """Sort `waiting`, so that no key's n-th ticket follows another key's (n+1)-th."""
        counts = Counter(get_key(ticket.client) for ticket in self.running)
        ranks = {}
        for ticket in self.waiting:
            key = get_key(ticket.client)
            counts[key] += 1
            ranks[ticket] = counts[key]
        self.waiting.sort(key=ranks.__getitem__)


class FairQueue:
    """A thread-safe queue. A request is admitted once, and then takes one slot at a time.

    Args:
        limits: How many requests are admitted.
        slot_counts: The number of slots for each resource, by the resource's name.
    """

    def __init__(self, limits: QueueLimits, slot_counts: Mapping[str, int]) -> None:
        self._limits = limits
        self._pools = {resource: _SlotPool(size) for resource, size in slot_counts.items()}
        self._tickets: list[Ticket] = []
        # Reentrant, because the garbage collector can close a generator that holds a ticket.
        self._lock = threading.RLock()

    def check_capacity(self, client: Client) -> None:
        """Raise `QueueFullError` if a request of `client` would be refused now."""
        with self._lock:
            clients = [ticket.client for ticket in self._tickets]
        if client.session is not None:
            _check_count("Your session", clients.count(client), self._limits.per_session)
        address_count = sum(other.address == client.address for other in clients)
        _check_count("Your network address", address_count, self._limits.per_address)
        _check_count("This site", len(clients), self._limits.total)

    @contextmanager
    def admit(self, client: Client) -> Iterator[Ticket]:
        """Count a request of `client` against the limits until the block ends.

        Raises:
            QueueFullError: The session, the address or the queue is at its limit.
        """
        ticket = Ticket(client)
        with self._lock:
            self.check_capacity(client)
            self._tickets.append(ticket)
        try:
            yield ticket
        finally:
            with self._lock:
                self._tickets.remove(ticket)

    @contextmanager
    def request_slot(self, ticket: Ticket, resource: str) -> Iterator[None]:
        """Queue `ticket` for a slot of `resource`, without blocking.

        `ticket.has_slot` is set when the slot is granted. The end of the block releases the slot,
        or withdraws the request.
        """
        pool = self._pools[resource]
        with self._lock:
            pool.add(ticket)
        try:
            yield
        finally:
            with self._lock:
                pool.remove(ticket)

    def get_position(self, ticket: Ticket) -> int:
        """Return the position of `ticket`: 1 if it is next, and 0 if it is not waiting."""
        with self._lock:
            for pool in self._pools.values():
                if ticket in pool.waiting:
                    return pool.waiting.index(ticket) + 1
        return 0


def _check_count(owner: str, count: int, limit: int | None) -> None:
    if limit is not None and count >= limit:
        raise QueueFullError(
            f"{owner} has its limit of {limit} requests in the queue; retry when one ends."
        )
