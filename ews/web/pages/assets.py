"""Stylesheets, fonts and the icon: the only files served without signing in."""

import re
from http import HTTPStatus

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import FileResponse

from ews.output.stationery import find_asset
from ews.web.guards import TheWorkspace

ASSET = re.compile(r"(\w{1,50}/)?[\w-]{1,100}\.(css|ttf|woff2|svg)", re.ASCII)

router = APIRouter()


@router.get("/static/{name:path}")
def asset(workspace: TheWorkspace, name: str) -> Response:
    path = find_asset(name, workspace.templates) if ASSET.fullmatch(name) else None
    if path is None:
        raise HTTPException(HTTPStatus.NOT_FOUND)
    return FileResponse(path, headers={"Cache-Control": "max-age=3600"})
