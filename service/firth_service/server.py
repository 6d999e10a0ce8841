"""Run the application in uvicorn."""

import asyncio
import gc
import logging
import select
import socket
import sys
import time

import uvicorn

from firth.errors import InvalidInputError
from firth_service.app import create_app
from firth_service.logs import configure_logging
from firth_service.settings import ServiceSettings

log = logging.getLogger("firth")

# Longer than proxies keep an idle connection; if the service closed first, they would see 502s.
KEEP_ALIVE_SECONDS = 650


class _DrainingServer(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Take no new connection, and let each open one end with a reply that says so.

        A connection that looks idle may have a request on its way, so it gets a second to send it.
        """
        log.info("Draining.")
        # Closing a listener resets the connections in its queue, whose clients have already sent.
        deadline = time.monotonic() + 1
        while select.select(sockets or [], [], [], 0)[0] and time.monotonic() < deadline:
            await asyncio.sleep(0)
        for server in self.servers:
            server.close()
        await asyncio.sleep(0.02)  # For those that were just accepted.
        for connection in list(self.server_state.connections):
            connection.retire(within=0)
        deadline = time.monotonic() + 1
        while self.server_state.connections and time.monotonic() < deadline:
            await asyncio.sleep(0.02)
        await super().shutdown(sockets)


def serve(settings: ServiceSettings) -> None:
    """Serve until a signal says to stop."""
    configure_logging(settings.log_format)
    config = uvicorn.Config(
        create_app(settings),
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=settings.drain_seconds,
    )
    listener = _listen(settings.host, settings.port)
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    log.info("Listening on http://%s:%d (the API is at /docs).", host, listener.getsockname()[1])
    # The event loop waits this long for the GIL whenever a worker is running Python code.
    sys.setswitchinterval(0.0005)
    gc.freeze()  # Collections need not walk through the imported modules again and again.
    _DrainingServer(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InvalidInputError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from error
