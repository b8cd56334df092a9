from contextlib import ExitStack, suppress

import pytest

from hgivr_core.serving.fair_queue import Client, FairQueue, QueueFullError, QueueLimits
from hgivr_core.serving.run_service import PUBLIC_QUEUE_LIMITS


@pytest.fixture
def queue():
    return FairQueue(PUBLIC_QUEUE_LIMITS, {"gpu": 1})


def join_queue(queue, client):
    """Return a ticket, and the stack that releases it."""
    stack = ExitStack()
    ticket = stack.enter_context(queue.admit(client))
    stack.enter_context(queue.request_slot(ticket, "gpu"))
    return ticket, stack


def serve_clients(queue, clients):
    """Queue all `clients`, and return the admitted ones' sessions in the order of their slots."""
    stacks = {}
    for client in clients:
        with suppress(QueueFullError):
            ticket, stack = join_queue(queue, client)
            stacks[ticket] = stack
    sessions = []
    while stacks:
        (running,) = [ticket for ticket in stacks if ticket.has_slot.is_set()]
        sessions.append(running.client.session)
        stacks.pop(running).close()
    return sessions


@pytest.mark.parametrize("host", ["192.0.2.1", "2001:db8::{:x}", "::ffff:192.0.2.1"])
def test_queue_serves_other_address_before_backlog(queue, host):
    backlog = [Client.from_host(host.format(index), f"script-{index}") for index in range(200)]
    order = serve_clients(queue, [*backlog, Client("192.0.2.2", "visitor")])
    assert len(order) == PUBLIC_QUEUE_LIMITS.per_address + 1
    assert order.index("visitor") == 1


def test_queue_accepts_class_behind_one_address(queue):
    students = [f"student-{index}" for index in range(35)]
    order = serve_clients(queue, [Client("192.0.2.1", name) for name in ["script"] * 50 + students])
    assert order == ["script", *students, "script", "script", "script"]


@pytest.mark.parametrize(
    ("clients", "message"),
    [
        ([Client("a", "x")] * 2, "Your session has its limit of 1 "),
        ([Client("a")] * 3, "Your network address has its limit of 2 "),
        ([Client(address) for address in "abcd"], "This site has its limit of 3 "),
    ],
)
def test_admit_refuses_at_limit_until_request_ends(clients, message):
    queue = FairQueue(QueueLimits(per_session=1, per_address=2, total=3), {"gpu": 1})
    stacks = [join_queue(queue, client)[1] for client in clients[:-1]]
    with pytest.raises(QueueFullError, match=message):
        join_queue(queue, clients[-1])
    stacks[0].close()
    ticket, _stack = join_queue(queue, clients[-1])
    assert queue.get_position(ticket) == len(clients) - 2


def test_get_position_advances_when_waiting_request_leaves(queue):
    tickets, stacks = zip(*(join_queue(queue, Client(address)) for address in "abcd"), strict=True)
    assert list(map(queue.get_position, tickets)) == [0, 1, 2, 3]
    stacks[1].close()
    assert list(map(queue.get_position, tickets[2:])) == [1, 2]
    assert [ticket.has_slot.is_set() for ticket in tickets] == [True, False, False, False]
