"""The application: which routes there are, what guards each, and listening for requests."""

import logging
import socket

import uvicorn
from fastapi import APIRouter, Depends, FastAPI
from starlette.middleware.sessions import SessionMiddleware

from ews.errors import EwsError
from ews.operations.stress import Baselines
from ews.operations.users import list_users
from ews.operations.workspace import Workspace
from ews.output.network import is_loopback
from ews.version import __version__
from ews.web import guards
from ews.web.api import accounts as accounts_api
from ews.web.api import actions, queries, work
from ews.web.api import comparison as comparison_api
from ews.web.api import filings as filings_api
from ews.web.api import measures as measures_api
from ews.web.api import reports as reports_api
from ews.web.api import stress as stress_api
from ews.web.api import trouble as trouble_api
from ews.web.api.shapes import Problem
from ews.web.body_limit import BodyLimit, allow_upload
from ews.web.errors import handle_errors
from ews.web.forms.drafts import Drafts
from ews.web.forms.once import RememberAnswers, SentForms
from ews.web.forms.submission import receive_text
from ews.web.languages import InReadersLanguage
from ews.web.pages import (
    accounts,
    banks,
    comparison,
    loads,
    measures,
    models,
    public,
    reports,
    runs,
    sector,
    set_aside,
    stress,
    teams,
    trouble,
    uploads,
    watching,
    workflow,
)
from ews.web.repeats import each_filter_once
from ews.web.responses import add_headers
from ews.web.sessions import Sessions

log = logging.getLogger(__name__)


def create_app(workspace: Workspace) -> FastAPI:
    app = FastAPI(
        title="ews",
        summary="Query and work the alerts of an early-warning system for bank supervisors.",
        version=__version__,
        debug=False,
        # FastAPI's own pages of documentation load their scripts from the internet.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        redirect_slashes=False,
        dependencies=[Depends(each_filter_once)],
    )
    app.state.workspace = workspace
    app.state.sessions = sessions = Sessions(workspace)
    app.state.baselines = Baselines()
    app.state.csrf_secret = sessions.secret("forms").encode()
    https_only = (workspace.settings.web.public_url or "").startswith("https:")
    app.state.drafts = Drafts(https_only)
    app.state.sent_forms = SentForms(sessions.file, workspace.clock)
    app.include_router(_pages(), include_in_schema=False, dependencies=[Depends(receive_text)])
    app.include_router(_api(), prefix="/api/v1")
    handle_errors(app)
    # A request passes through these from the last to the first.
    app.add_middleware(RememberAnswers, app.state.sent_forms)
    app.add_middleware(BodyLimit)
    app.add_middleware(InReadersLanguage)
    app.add_middleware(
        SessionMiddleware,
        secret_key=sessions.secret("cookies"),
        session_cookie="ews_session",
        max_age=None,
        https_only=https_only,
    )
    app.middleware("http")(add_headers)
    return app


def _pages() -> APIRouter:
    router, form = APIRouter(), Depends(guards.genuine_form)
    router.include_router(public.router, dependencies=[form])
    for readable in (
        sector.router,
        watching.router,
        stress.router,
        banks.router,
        comparison.router,
        measures.router,
        models.router,
        reports.router,
        runs.router,
        loads.router,
        set_aside.router,
        trouble.router,
        accounts.own,
    ):
        router.include_router(readable, dependencies=[Depends(guards.signed_in), form])
    router.include_router(measures.forms, dependencies=[guards.EXAMINER, form])
    router.include_router(workflow.router, dependencies=[guards.EXAMINER, form])
    analyst = guards.ANALYST
    router.include_router(uploads.router, dependencies=[analyst, form])
    router.include_router(
        uploads.upload_router, dependencies=[analyst, Depends(allow_upload), form]
    )
    router.include_router(teams.router, dependencies=[guards.ADMIN, form])
    router.include_router(accounts.everyones, dependencies=[guards.ADMIN, form])
    return router


def _api() -> APIRouter:
    router = APIRouter(responses={"4XX": {"model": Problem, "description": "Refused"}})
    # The reports come before the queries, where "monthly.pdf" would be taken for a report's id.
    for readable in (
        reports_api.router,
        queries.router,
        accounts_api.own,
        comparison_api.router,
        measures_api.queries,
        stress_api.router,
        filings_api.readable,
        trouble_api.router,
        work.router,
    ):
        router.include_router(readable, dependencies=[Depends(guards.token_holder)])
    router.include_router(measures_api.actions, dependencies=[guards.EXAMINER_BY_TOKEN])
    router.include_router(actions.router, dependencies=[guards.EXAMINER_BY_TOKEN])
    analyst = guards.ANALYST_BY_TOKEN
    router.include_router(filings_api.router, dependencies=[analyst])
    router.include_router(filings_api.upload_router, dependencies=[analyst, Depends(allow_upload)])
    router.include_router(accounts_api.everyones, dependencies=[guards.ADMIN_BY_TOKEN])
    return router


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
