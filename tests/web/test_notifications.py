import email
import email.policy
import hmac
import json
import logging
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from ews.errors import EwsError
from ews.operations import notify, workflow
from ews.output.network import checked_url, security_of
from ews.settings.running import NotifySettings
from ews.store import runs
from tests.operation.conftest import BANKS, SmallSector
from tests.web.conftest import FORMULA, SCRIPT, configured, one_database

DUTY, HEAD = "duty@example.org", "head@example.org"
SECRET = "s3cr3t-path"


class MailServer:
    def __init__(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.settings = {"mail_to": [DUTY], "smtp_host": "127.0.0.1", "smtp_port": self.port}
        self.received, self.refused, self.controller = [], set(), None

    def start(self, **options):
        self.stop()
        self.controller = Controller(self, "127.0.0.1", self.port, ready_timeout=60, **options)
        self.controller.start()

    def stop(self):
        if self.controller:
            self.controller.stop()
        self.controller = None

    async def handle_DATA(self, server, session, envelope):
        if self.refused & set(envelope.rcpt_tos):
            return "452 Mailbox full"
        self.received.append(
            email.message_from_bytes(envelope.content, policy=email.policy.default)
        )
        return "250 OK"


class WebhookServer:
    def __init__(self):
        self.received, self.port, self.status = [], 0, 200

    def start(self):
        hook = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                hook.body = self.rfile.read(int(self.headers["Content-Length"]))
                hook.headers = self.headers
                hook.received.append(json.loads(hook.body))
                self.send_response(hook.status)
                self.end_headers()

            def log_message(self, *_):
                pass

        self.server = HTTPServer(("127.0.0.1", self.port), Handler)
        self.port = self.server.server_port
        self.settings = {"webhook_url": f"http://127.0.0.1:{self.port}/{SECRET}"}
        Thread(target=self.server.serve_forever, args=[0.01]).start()

    def stop(self):
        self.server.shutdown()
        self.server.server_close()


@pytest.fixture(autouse=True)
def _no_outside_destination(monkeypatch):
    monkeypatch.delenv("EWS_WEBHOOK_URL", raising=False)


@pytest.fixture
def mail():
    server = MailServer()
    server.start()
    yield server
    server.stop()


@pytest.fixture
def hook():
    server = WebhookServer()
    server.start()
    yield server
    server.stop()


@pytest.fixture
def sector(workspace, tmp_path):
    """Not yet run. Harbour Bank will be critical twice: as insolvent, and as the weakest."""
    workspace.clock.set("2024-05-01")
    sector = SmallSector(workspace, tmp_path)
    sector.file("2024-03-31", equity={"B05": -20}, names={"B05": "Harbour Bank"})
    return sector


def turn_on(sector, *servers, **keys):
    for server in servers:
        keys = server.settings | keys
    sector.workspace = configured(sector.workspace, notify=keys)


@one_database
def test_a_digest_counts_but_names_no_bank_and_a_rerun_sends_nothing(sector, mail, hook):
    turn_on(sector, mail, hook, lowest_severity="critical")
    sector.run("2024-06-01")
    sector.run("2024-06-01")
    sector.run("2024-06-02")

    (message,), (posted,) = mail.received, hook.received
    assert message["Subject"] == posted["text"] == "Early warning: 2 new alerts (2 critical)"
    assert posted["new"] == {"critical": 2, "high": 0, "watch": 0}
    for text in (message.get_content(), json.dumps(posted)):
        assert "Harbour" not in text
        assert "B05" not in text


def test_servers_that_are_down_delay_each_digest_and_lose_none(sector, mail, hook, caplog):
    caplog.set_level(logging.DEBUG)
    turn_on(sector, mail, hook, name_banks=True, lowest_severity="critical")
    mail.stop()
    hook.stop()
    night = sector.run("2024-06-01")
    sector.file("2024-04-30", equity={"B05": -20, "B06": -1})
    sector.run("2024-07-01")
    assert sum("waits in the outbox" in warning for warning in night.warnings) == 2
    stored = notify.list_messages(sector.workspace).to_json().decode()

    mail.start()
    hook.start()
    sector.run("2024-07-02")
    sector.run("2024-07-03")

    assert [posted["alerts"][0]["bank_id"] for posted in hook.received] == ["B05", "B06"]
    assert ["(B05)" in message.get_content() for message in mail.received] == [True, False]
    assert SECRET not in stored + caplog.text


@one_database
def test_an_escalation_is_announced(sector, hook):
    turn_on(sector, hook, name_banks=True)
    sector.run("2024-06-01")
    # B01 was on watch as the weakest of the solvent banks.
    sector.workspace.clock.set("2024-08-01")
    sector.file("2024-06-30", equity={"B05": -20, "B01": -1})
    sector.run("2024-09-01")

    latest = hook.received[-1]
    escalated = [alert for alert in latest["alerts"] if alert["action"] == "escalated"]
    assert [(alert["bank_id"], alert["severity"]) for alert in escalated] == [("B01", "critical")]
    assert "1 escalated alert" in latest["text"]


@one_database
def test_turning_notifications_on_announces_no_history(sector, hook):
    sector.run("2024-06-01")
    assert notify.list_messages(sector.workspace).rows == []
    turn_on(sector, hook)
    sector.run("2024-06-02")

    turn_on(sector)
    sector.run("2024-06-03")
    workflow.open_alert(sector.workspace, "B10", "While they were off", by="maria")
    turn_on(sector, hook)
    sector.run("2024-06-04")
    assert hook.received == []


@one_database
def test_a_run_that_died_before_its_news_went_out_is_announced_with_its_alerts(
    sector, hook, monkeypatch
):
    turn_on(sector, hook, lowest_severity="critical")
    with monkeypatch.context() as killed:
        killed.setattr("ews.operations.nightly._finish", lambda *_: None)
        sector.run("2024-06-01")
    sector.run("2024-06-02")
    (posted,) = hook.received
    assert posted["text"] == "Early warning: 1 failed run, 2 new alerts (2 critical)"


@pytest.mark.parametrize("name_banks", [False, True])
def test_a_failed_runs_error_is_quoted_only_where_banks_may_be_named(
    sqlite_workspace, mail, name_banks
):
    workspace = configured(sqlite_workspace, notify=mail.settings | {"name_banks": name_banks})
    with workspace.database.writing() as connection:
        run_id = runs.start_run(connection, workspace.today(), workspace.now())
        runs.finish_run(
            connection, run_id, workspace.now(), "failed", "", [], "No report on Harbour Bank"
        )
    assert notify.announce(workspace) == []
    (message,) = mail.received
    assert message["Subject"] == "Early warning: 1 failed run"
    assert ("Harbour" in message.get_content()) == name_banks


@one_database
def test_users_text_stays_text_in_mail(sector, mail):
    turn_on(sector, mail, name_banks=True)
    name = f"{FORMULA} {SCRIPT} Надія"
    sector.workspace.clock.set("2024-08-01")
    sector.file("2024-06-30", names={"B05": name})
    sector.run("2024-09-01")
    workflow.open_alert(sector.workspace, "B05", "Tip\r\n.\r\nBcc: x@example.org", by="maria")
    sector.run("2024-09-02")

    message = mail.received[-1]
    assert message.get_content_type() == "text/plain"
    assert name in message.get_content()
    assert "Bcc: x@example.org" in message.get_content()
    assert (message["To"], message["Bcc"]) == (DUTY, None)


@one_database
def test_one_refused_recipient_holds_up_nobody_and_gets_the_digest_later(sector, mail):
    turn_on(sector, mail, mail_to=[DUTY, HEAD])
    mail.refused = {DUTY}
    sector.run("2024-06-01")
    mail.refused = set()
    with ThreadPoolExecutor() as senders:
        assert list(senders.map(notify.deliver, [sector.workspace] * 3)) == [[]] * 3
    assert [message["To"] for message in mail.received] == [HEAD, DUTY]


@one_database
def test_a_refused_webhook_is_posted_again_with_the_same_id_and_signed(sector, hook, monkeypatch):
    monkeypatch.setenv("EWS_WEBHOOK_URL", hook.settings["webhook_url"])
    monkeypatch.setenv("EWS_WEBHOOK_SECRET", "shared")
    hook.status = 503
    assert "status 503" in sector.run("2024-06-01").warnings[-1]
    hook.status = 204
    assert notify.deliver(sector.workspace) == []

    first, second = hook.received
    assert first == second
    signature = hmac.new(b"shared", hook.body, "sha256").hexdigest()
    assert hook.headers["X-EWS-Signature"] == f"sha256={signature}"


@pytest.mark.filterwarnings("ignore:Session.login_data", "ignore:Requiring AUTH")
@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_the_password_goes_only_to_a_server_with_a_trusted_certificate(
    sqlite_workspace, mail, monkeypatch, tmp_path, security
):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    passwords = []

    def authenticate(server, session, envelope, mechanism, login):
        passwords.append(login.password)
        return AuthResult(success=True)

    tls = {"tls_context" if security == "starttls" else "ssl_context": context}
    mail.start(authenticator=authenticate, auth_require_tls=security == "starttls", **tls)
    keys = mail.settings | {"smtp_security": security, "smtp_user": "ews"}
    workspace = configured(sqlite_workspace, notify=keys)
    monkeypatch.setenv("EWS_SMTP_PASSWORD", SECRET)
    with pytest.raises(EwsError, match="certificate was refused"):
        notify.send_trial(workspace, DUTY)
    assert passwords == []

    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    notify.send_trial(workspace, DUTY)
    assert (passwords, len(mail.received)) == ([SECRET.encode()], 1)


def test_tls_is_the_default_off_this_machine():
    assert security_of(NotifySettings()) == "none"
    assert security_of(NotifySettings(smtp_host="mail.example.org")) == "starttls"
    assert security_of(NotifySettings(smtp_host="mail.example.org", smtp_port=465)) == "tls"
    for url in (f"http://chat.example.org/{SECRET}", f"chat.example.org/{SECRET}"):
        with pytest.raises(EwsError, match="https") as refusal:
            checked_url(url, allow_http=False)
        assert SECRET not in str(refusal.value)


def test_the_shell_tries_the_settings_and_says_when_there_are_none(sqlite_workspace, hook, cli):
    assert "are off" in cli(sqlite_workspace, "notify", "send", exit_code=1).stderr
    settings = f'[notify]\nwebhook_url = "{hook.settings["webhook_url"]}"'
    (sqlite_workspace.root / "ews.toml").write_text(settings)
    assert cli(sqlite_workspace, "notify", "test").stderr == "Sent to webhook.\n"
    assert hook.received[0]["text"] == "Early warning: nothing to report"


@one_database
def test_a_digest_that_its_template_fails_on_holds_up_no_other(sector, mail, hook):
    template = sector.workspace.templates / "mail/digest.txt"
    template.parent.mkdir(parents=True)
    template.write_text("{{ digest.text }}\n{{ 1 / (digest.new.critical == 0) }}")
    turn_on(sector, mail, hook)

    [warning] = [each for each in sector.run("2024-06-01").warnings if "outbox" in each]
    assert "The template mail/digest.txt, line 2, cannot be filled: ZeroDivisionError" in warning
    assert (len(mail.received), len(hook.received)) == (0, 1)

    workflow.open_alert(sector.workspace, "B01", "A tip-off", by="Olena")
    sector.run("2024-06-02")
    assert len(mail.received) == 1

    template.unlink()
    sector.run("2024-06-03")
    assert len(mail.received) == 2


def card_lines(posted):
    [attachment] = posted["attachments"]
    assert posted["type"] == "message"
    assert attachment["contentType"] == "application/vnd.microsoft.card.adaptive"
    blocks = attachment["content"]["body"]
    assert {block["type"] for block in blocks} == {"RichTextBlock"}
    return [[run["text"] for run in block["inlines"]] for block in blocks]


@one_database
@pytest.mark.parametrize(
    ("path", "keys", "has_card"),
    [
        ("/workflows/1/triggers/manual/paths/invoke?api-version=1", {}, True),
        ("/hooks/1", {}, False),
        ("/relay", {"webhook_card": True}, True),
    ],
)
def test_only_a_teams_workflow_gets_a_card(sector, hook, path, keys, has_card):
    turn_on(sector, webhook_url=hook.settings["webhook_url"] + path, **keys)
    sector.run("2024-06-01")

    (posted,) = hook.received
    assert ("attachments" in posted) == has_card
    if has_card:
        assert card_lines(posted)[0] == [posted["text"]]


@one_database
def test_a_card_keeps_users_text_as_text_and_fits_what_teams_takes(sector, hook):
    turn_on(sector, hook, webhook_card=True, name_banks=True)
    sector.run("2024-06-01")
    tip = "[Sign in](https://example.org) {{DATE(2024-01-01T00:00:00Z)}} " + "Надія " * 80
    for bank in BANKS:
        workflow.open_alert(sector.workspace, bank, tip, by="maria")
    sector.run("2024-06-02")

    lines = card_lines(hook.received[-1])
    assert any(tip.strip() in "".join(line) for line in lines)
    assert not any("{{" in run for line in lines for run in line)
    assert "cut short" in lines[-1][0]
    card = json.dumps(hook.received[-1]["attachments"], ensure_ascii=False)
    assert len(card.encode("utf-16")) < 28_000


@one_database
def test_a_failure_leads_the_digest_even_of_a_bank_that_was_not_on_alert(sector, mail, hook):
    turn_on(sector, mail, hook, name_banks=True, lowest_severity="critical")
    sector.run("2024-06-01")
    sector.workspace.clock.set("2024-08-01")
    sector.file("2024-06-30", equity={"B06": -10}, without=["B19", "B20"])
    sector.load("bank_id,date,event\nB19,2024-06-20,merger\nB20,2024-06-20,failure")
    sector.run("2024-09-01")

    posted, text = hook.received[-1], mail.received[-1].get_content()
    assert posted["text"].startswith("Early warning: 1 bank failed, ")
    assert (posted["left"], posted["eased"]) == ({"failure": 1}, 1)
    assert [each["bank_id"] for each in posted["exits"]] == ["B20"]
    assert text.index("(B20)") < text.index("(B06)") < text.index("(B05)")


@one_database
def test_people_are_told_in_the_workspaces_language_and_programs_in_english(sector, mail, hook):
    (folder := sector.workspace.languages).mkdir(exist_ok=True)
    (folder / "de.po").write_text(
        'msgid "Negative equity"\nmsgstr "Negatives Eigenkapital"\n\n'
        'msgid "{count} new alert"\nmsgid_plural "{count} new alerts"\n'
        'msgstr[0] "{count} neue Warnung"\nmsgstr[1] "{count} neue Warnungen"\n'
    )
    settings = sector.workspace.settings.model_copy(update={"language": "de"})
    sector.workspace = replace(sector.workspace, settings=settings)
    turn_on(sector, mail, hook, name_banks=True)
    sector.run("2024-06-01")

    (message,), (posted,) = mail.received, hook.received
    assert "neue Warnungen" in message["Subject"]
    assert posted["text"] == message["Subject"]
    assert "1 Juni 2024" in message.get_content()
    assert "Eigenkapital" in message.get_content()
    assert "-2.00%" in json.dumps(posted["alerts"])
