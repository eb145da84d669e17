import socket

from dinah.servers.supervisor import listeners


def test_a_port_that_is_about_to_be_free_is_waited_for(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as dying:
        port = dying.getsockname()[1]
        monkeypatch.setattr(listeners.time, "sleep", lambda seconds: dying.close())
        with listeners.listen("127.0.0.1", port, "--aitp-port") as listener:
            assert listener.getsockname()[1] == port
