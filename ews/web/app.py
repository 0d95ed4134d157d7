"""The application: which routes there are, and what guards each."""

import secrets

from fastapi import APIRouter, Depends, FastAPI
from starlette.middleware.sessions import SessionMiddleware

from ews.operations.workspace import Workspace
from ews.version import __version__
from ews.web import guards
from ews.web.api import actions, queries
from ews.web.api.shapes import Problem
from ews.web.errors import handle_errors
from ews.web.headers import add_headers
from ews.web.pages import accounts, assets, banks, login, records, sector, workflow
from ews.web.sessions import Sessions

LARGEST_REQUEST_BYTES = 128 * 1024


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
        max_body_size=LARGEST_REQUEST_BYTES,
    )
    app.state.workspace = workspace
    app.state.sessions = Sessions(workspace)
    app.state.csrf_secret = secrets.token_bytes()
    app.include_router(_pages(), include_in_schema=False)
    app.include_router(_api(), prefix="/api/v1")
    handle_errors(app)
    app.add_middleware(
        SessionMiddleware,
        secret_key=secrets.token_urlsafe(),
        session_cookie="ews_session",
        max_age=None,
        https_only=(workspace.settings.web.public_url or "").startswith("https:"),
    )
    app.middleware("http")(add_headers)
    return app


def _pages() -> APIRouter:
    router, form = APIRouter(), Depends(guards.genuine_form)
    router.include_router(assets.router)
    router.include_router(login.router, dependencies=[form])
    for readable in (sector.router, banks.router, records.router, accounts.own):
        router.include_router(readable, dependencies=[Depends(guards.signed_in), form])
    router.include_router(workflow.router, dependencies=[Depends(guards.examiner), form])
    router.include_router(accounts.everyones, dependencies=[Depends(guards.admin), form])
    return router


def _api() -> APIRouter:
    router = APIRouter(responses={"4XX": {"model": Problem, "description": "Refused"}})
    router.include_router(queries.router, dependencies=[Depends(guards.token_holder)])
    router.include_router(actions.router, dependencies=[Depends(guards.examiner_by_token)])
    return router
