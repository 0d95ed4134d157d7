"""Posting a digest as JSON. The URL often holds a secret, so no message here repeats it."""

import hmac
import logging
import os
import ssl

import httpx

from ews.errors import EwsError
from ews.system.network import is_loopback

TIMEOUT_SECONDS = 20

# At INFO, httpx logs the URL of every request.
logging.getLogger("httpx").setLevel(logging.WARNING)


def post_webhook(url: str, body: bytes, *, allow_http: bool) -> None:
    target = checked_url(url, allow_http=allow_http)
    headers = {"Content-Type": "application/json"}
    if secret := os.environ.get("EWS_WEBHOOK_SECRET"):
        signature = hmac.new(os.fsencode(secret), body, "sha256").hexdigest()
        headers["X-EWS-Signature"] = f"sha256={signature}"
    try:
        # Streamed, so that the answer's body is never read.
        with httpx.stream(
            "POST",
            target,
            content=body,
            headers=headers,
            timeout=TIMEOUT_SECONDS,
            verify=ssl.create_default_context(),
            trust_env=not is_loopback(target.host),
        ) as answer:
            if not answer.is_success:
                raise EwsError(f"the server answered with status {answer.status_code}")
    except httpx.ConnectError as error:
        raise EwsError(f"the server could not be reached: {error}") from None
    except httpx.HTTPError as error:
        raise EwsError(f"the server gave no proper answer ({type(error).__name__})") from None


def checked_url(url: str, *, allow_http: bool) -> httpx.URL:
    try:
        target = httpx.URL(url)
    except httpx.InvalidURL:
        target = httpx.URL()
    if target.scheme not in ("http", "https") or not target.host:
        raise EwsError("its URL must read https://host/path")
    if target.scheme == "http" and not (allow_http or is_loopback(target.host)):
        raise EwsError("its URL has no TLS. Use https, or set notify.webhook_allow_http")
    return target
