"""Every report, page and mail is made in a pseudo-language, on banks with Greek names."""

import re
import shutil
from collections import Counter, deque
from datetime import date
from html.parser import HTMLParser
from urllib.parse import parse_qs, urlsplit

import openpyxl
import pypdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ews.domain.alerts import AlertFilter
from ews.language import reading_in
from ews.language.catalogues import load_language
from ews.operations import notify, users, workflow
from ews.operations.alerts import list_alerts
from ews.operations.backtest import backtest
from ews.operations.dossier import load_dossier
from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from ews.operations.reports import report_on_banks
from ews.operations.reports.archive import stationery_of
from ews.operations.reports.model import model_report
from ews.operations.reports.monthly import monthly_report
from ews.operations.reports.stress import stress_report
from ews.operations.scores import list_scores
from ews.operations.workspace import init_workspace
from ews.reports.reasons import say
from ews.reports.templates import environment, fill
from ews.simulation.sector import simulate_sector
from ews.system.files import resource_folder
from tests.assess.test_reasons import CODES, any_of
from tests.conftest import Clock
from tests.language.conftest import in_greek, latin_words
from tests.reports.conftest import LAST_PERIOD, awkward_banks
from tests.web.conftest import PASSWORD, Site

TEMPLATES = resource_folder("templates")
SETTINGS = """
language = "el"
currency = "€"
[notify]
name_banks = true
mail_to = ["duty@example.org"]
"""
PAGES_OF_ONE_KIND = 3


class Reader(HTMLParser):
    """Gathers the text that a person sees or hears, and the links."""

    SPOKEN = ("title", "aria-label", "placeholder", "alt", "data-label")

    def __init__(self, page):
        super().__init__()
        self.texts, self.links, self.skipped = [], [], None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag in ("code", "style") or ("lang" in given and tag != "html"):
            self.skipped = self.skipped or tag
        self.texts += [given[name] for name in self.SPOKEN if given.get(name)]
        self.links += [given["href"]] if tag == "a" and "href" in given else []

    def handle_endtag(self, tag):
        self.skipped = None if tag == self.skipped else self.skipped

    def handle_data(self, text):
        self.texts += [] if self.skipped else [text]


def assert_translated(texts):
    left = sorted({" ".join(text.split())[:200] for text in texts if latin_words(text)})
    assert not left, "\n".join(left)


def hellenised(row):
    names = ("bank_id", "bank_name", "region", "examiner")
    return {key: in_greek(value) if key in names and value else value for key, value in row.items()}


@pytest.fixture(scope="module")
def greek(tmp_path_factory, pseudo_language):
    """A simulated sector with exits, awkward banks, set-aside rows and examiners' work."""
    root = tmp_path_factory.mktemp("greek")
    (root / "ews.toml").write_text(SETTINGS, "utf-8")
    shutil.copytree(pseudo_language, root / "languages")
    workspace = init_workspace(root, clock=Clock("2025-01-15"))
    sector = simulate_sector(LAST_PERIOD)
    sector.filings.extend(awkward_banks(sector.filings))
    for rows in (sector.filings, sector.events, sector.register):
        rows[:] = map(hellenised, rows)
    ingest(workspace, sector.write(root / "files"))
    notify.subscribe(workspace)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ews.output.network.send_mail", lambda *_, **mail: MAIL.append(mail))
        for day in ("2024-03-02", "2024-09-02", "2024-12-02"):
            run_night(workspace, as_of=date.fromisoformat(day), reports=False)
    workspace.clock.set("2024-12-05")
    first, second, third, *_ = list_alerts(workspace, AlertFilter()).records()
    workflow.open_alert(workspace, first["bank_id"], "Πληροφορία", by="Ελένη")
    workflow.assign(workspace, first["alert_id"], "Ελένη", by="Ελένη")
    workflow.snooze(workspace, second["alert_id"], date(2025, 6, 1), "Αργότερα", by="Ελένη")
    workflow.close(workspace, third["alert_id"], "Τέλος", date(2025, 6, 1), by="Ελένη")
    backtest(workspace, 2022, 2023)
    yield workspace
    workspace.database.close()


MAIL = []


@pytest.mark.parametrize(
    "name", [each for each in environment().list_templates() if each.endswith((".html", ".txt"))]
)
def test_no_template_has_words_of_its_own(name):
    """This covers the branches that the simulated sector does not reach."""
    tokens = environment().lex((TEMPLATES / name).read_text("utf-8"))
    page = "".join(
        text if kind == "data" else "x1"
        for _, kind, text in tokens
        if kind in ("data", "variable_end")
    )

    assert_translated(Reader(page).texts)


@pytest.mark.parametrize("code", CODES, ids=lambda code: code.__name__)
@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.data())
def test_every_reason_is_translated(pseudo_language, code, data):
    with reading_in(load_language("el", pseudo_language)):
        said = say(data.draw(any_of(code)))

    assert set(map(str.lower, latin_words(said))) <= {"logit", "mda", "ratio", "inf"}, said


def test_every_bank_s_report_is_translated(greek):
    texts = []
    with reading_in(greek.language()):
        for row in list_scores(greek).records():
            dossier = load_dossier(greek, row["bank_id"])
            texts += Reader(fill("bank.html", stationery_of(greek), dossier=dossier)).texts

    assert_translated(texts)


def test_each_kind_of_report_is_translated_to_its_last_footer_and_cell(greek, tmp_path):
    files = [
        *report_on_banks(greek, top=1, out=tmp_path).paths,
        *monthly_report(greek, out=tmp_path),
        *model_report(greek, out=tmp_path),
        *stress_report(greek, out=tmp_path),
    ]

    texts = []
    for file in files:
        if file.suffix == ".pdf":
            texts += [
                line for p in pypdf.PdfReader(file).pages for line in p.extract_text().split("\n")
            ]
        for sheet in openpyxl.load_workbook(file) if file.suffix == ".xlsx" else ():
            texts += [sheet.title, *(c for row in sheet.values for c in row if isinstance(c, str))]
    assert len(files) == 6
    # The workbook gives each key of a scenario file, and this is the only one that is a plain word.
    texts.remove("depreciation")
    assert_translated(texts)


def test_every_page_that_a_link_leads_to_is_translated(greek):
    visitor = Site(greek).visitor()
    pages = {"/login": visitor.get("/login").text}
    users.add_user(greek, "Ελένη", "admin", PASSWORD)
    visitor.sign_in("Ελένη")

    seen, waiting = Counter(), deque(["/", "/no-such-page", "/watchlist?severity=0"])
    while waiting:
        address = waiting.popleft()
        parts = urlsplit(address)
        kind = re.sub(r"(?<=.)/[^/]*[\d%][^/]*", "/*", parts.path), *parse_qs(parts.query)
        if address in pages or seen[kind] == PAGES_OF_ONE_KIND or not parts.path.startswith("/"):
            continue
        seen[kind] += 1
        if not re.search(r"\.(pdf|xlsx|csv|json)$|^/reports/\d", parts.path):
            pages[address] = visitor.get(address).text
            waiting += Reader(pages[address]).links

    assert len(pages) > 30
    texts = (text for page in pages.values() for text in Reader(page).texts)
    # A mistyped address is answered with its own parameter, and the values that it takes.
    assert_translated(re.sub(r"^severity:|'\w+'", "", text) for text in texts)


def test_mail_is_translated(greek):
    assert MAIL
    assert_translated(line for m in MAIL for line in [m["subject"], *m["body"].split("\n")])
