import socket
import sys

from mlpviz.hosts.streamlit.internals.sockets import send_without_delay


def test_open_and_later_connections_send_without_delay():
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket(type=socket.SOCK_DGRAM):
        address = listener.getsockname()
        with socket.create_connection(address), listener.accept()[0] as first:
            assert not first.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
            send_without_delay()
            with socket.create_connection(address), listener.accept()[0] as later:
                assert all(each.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY) for each in (first, later))


def test_it_holds_on_to_nothing_that_another_thread_may_be_building():
    """A second reference to a tuple that is still growing is a SystemError in the thread that makes it."""
    bystander, counts = [], set()
    alone = sys.getrefcount(bystander)
    with socket.socket():
        sys.setprofile(lambda *_: counts.add(sys.getrefcount(bystander)))
        try:
            send_without_delay()
        finally:
            sys.setprofile(None)
    assert counts == {alone}
