"""Sending a digest by SMTP."""

import os
import smtplib
import ssl
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime

from ews.errors import EwsError
from ews.reports.digest import Digest
from ews.settings.running import NotifySettings
from ews.system.network import is_loopback

TIMEOUT_SECONDS = 20
IMPLICIT_TLS_PORT = 465


def send_mail(settings: NotifySettings, recipient: str, digest: Digest, body: str) -> None:
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    message["From"] = settings.mail_from
    message["To"] = recipient
    message["Subject"] = digest.text
    message["Date"] = format_datetime(digest.queued_at)
    message["Message-ID"] = f"<{digest.id}@{settings.mail_from.partition('@')[2]}>"
    message["Auto-Submitted"] = "auto-generated"
    message.set_content(body)
    try:
        _hand_over(settings, message)
    except OSError as error:
        server = f"{settings.smtp_host}:{settings.smtp_port}"
        raise EwsError(f"the mail server {server} did not take it: {error}") from None


def security_of(settings: NotifySettings) -> str:
    if settings.smtp_security:
        return settings.smtp_security
    if settings.smtp_port == IMPLICIT_TLS_PORT:
        return "tls"
    return "none" if is_loopback(settings.smtp_host) else "starttls"


def _hand_over(settings: NotifySettings, message: EmailMessage) -> None:
    host, port, security = settings.smtp_host, settings.smtp_port, security_of(settings)
    login = (settings.smtp_user, _password()) if settings.smtp_user else None
    # Without a context of ours, smtplib would accept any certificate.
    verified = ssl.create_default_context()
    with (
        smtplib.SMTP_SSL(host, port, timeout=TIMEOUT_SECONDS, context=verified)
        if security == "tls"
        else smtplib.SMTP(host, port, timeout=TIMEOUT_SECONDS)
    ) as server:
        if security == "starttls":
            server.starttls(context=verified)
        if login:
            server.login(*login)
        server.send_message(message)


def _password() -> str:
    password = os.environ.get("EWS_SMTP_PASSWORD", "")
    if not password or not password.isascii():
        raise EwsError("smtp_user is set, so EWS_SMTP_PASSWORD must hold a password in ASCII")
    return password
