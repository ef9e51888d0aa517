import socket

from streamlit.web.server.starlette import starlette_server

from mlpviz.hosts.streamlit.internals.sockets import send_without_delay


def test_the_servers_connections_send_small_messages_at_once():
    send_without_delay()
    listener, _ = starlette_server._bind_server_socket("127.0.0.1", "127.0.0.1", 0, 1)
    with listener, socket.create_connection(listener.getsockname()):
        listener.settimeout(30)
        with listener.accept()[0] as connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
