"""Listening for requests."""

import logging
import socket

import uvicorn

from ews.errors import EwsError
from ews.operations.users import list_users
from ews.operations.workspace import Workspace
from ews.output.network import is_loopback
from ews.web.app import create_app

log = logging.getLogger(__name__)


def serve_until_stopped(workspace: Workspace, host: str | None, port: int | None) -> None:
    settings = workspace.settings.web
    host = host or settings.host
    with _listen(host, settings.port if port is None else port) as listener:
        config = uvicorn.Config(
            create_app(workspace),
            log_level="warning",
            # A request's address shows which bank someone is looking at.
            access_log=False,
            server_header=False,
            forwarded_allow_ips=settings.trusted_proxies,
            timeout_graceful_shutdown=10,
        )
        if not is_loopback(host):
            log.warning("Other machines can connect, without TLS. Put a TLS proxy in front.")
        if not list_users(workspace).rows:
            log.warning("Nobody can sign in yet. Run `ews users add NAME --role admin`.")
        shown_host = f"[{host}]" if ":" in host else host
        log.info(
            "Serving at http://%s:%d. Stop with Ctrl+C.", shown_host, listener.getsockname()[1]
        )
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise EwsError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from None
    # Connections inherit this. Without it each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
