"""A folder served on loopback as a real host would: connections stay open, and requests may be conditional."""

import contextlib
import functools
import http.server
import threading


class _Handler(http.server.SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_request(self, code="-", size="-"):
        self.server.log.append((self.path, int(code)))

    def log_message(self, *parts):
        pass

    def list_directory(self, path):
        self.send_error(404)


class _Server(http.server.ThreadingHTTPServer):
    block_on_close = False
    request_queue_size = 64

    def handle_error(self, request, client_address):
        """A client that ends hangs up."""


@contextlib.contextmanager
def serving(folder, tls=None):
    """The server has `host`, `url`, and a `log` of each request's path and status."""
    with _Server(("127.0.0.1", 0), functools.partial(_Handler, directory=str(folder))) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.log, server.host = [], f"127.0.0.1:{server.server_port}"
        server.url = f"{'https' if tls else 'http'}://{server.host}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
