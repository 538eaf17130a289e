"""A server on this machine that notes each connection and hangs up."""

import socketserver
import threading
from contextlib import contextmanager


@contextmanager
def listener():
    """Gives its address as HOST:PORT, and the list of its callers."""
    callers = []
    with socketserver.TCPServer(("127.0.0.1", 0), lambda _, who, __: callers.append(who)) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield "{}:{}".format(*server.server_address), callers
        finally:
            server.shutdown()
            thread.join()
            server.timeout = 0
            server.handle_request()  # One may still be waiting.
