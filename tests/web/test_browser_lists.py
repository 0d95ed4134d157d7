"""Faults of lists, searches and small screens, each kind looked for on every page."""

import re
from datetime import date
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from ews.operations.backtest import backtest
from ews.operations.ingest import ingest
from ews.operations.nightly import run_night
from ews.simulation.sector import simulate_sector
from tests.web import test_browser
from tests.web.conftest import PASSWORD, Site, one_database
from tests.web.eventful import eventful_sector

served, page = test_browser.served, test_browser.page

PHONE = {"width": 360, "height": 640}
THEN = "2024-06-15"
# Each figure that is off the screen, clipped, broken in two or left out.
LOST_FIGURES = """() => {
  const lost = [];
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const node = texts.currentNode, parent = node.parentElement;
    const unshown = "details:not([open]), option, textarea, svg, .unseen, .list thead";
    if (parent.closest(unshown)) continue;
    for (const figure of node.data.matchAll(/\\d[\\d.,]*\\d|\\d/g)) {
      const range = new Range();
      range.setStart(node, figure.index);
      range.setEnd(node, figure.index + figure[0].length);
      const boxes = range.getClientRects(), box = boxes[0];
      const cell = (parent.closest("td, th") ?? document.body).getBoundingClientRect();
      const right = Math.min(innerWidth, cell.right + 1);
      if (boxes.length !== 1 || box.left < 0 || box.right > right) lost.push(node.data.trim());
    }
  }
  return document.documentElement.scrollWidth > innerWidth ? ["too wide", ...lost] : lost;
}"""
# Where each link and each form of a search or filter leads.
LEADS = """() => [
  ...[...document.links].map(link => [link.textContent.trim(), link.getAttribute("href")]),
  ...[...document.forms].filter(form => form.method === "get").map(form => [
    "form", new URL(form.action).pathname + "?" + new URLSearchParams(new FormData(form)),
  ]),
]"""


@pytest.fixture
def site(request, workspace, tmp_path, as_after):
    if getattr(request, "param", None) == "simulated":
        ingest(workspace, simulate_sector(date(2024, 9, 30)).write(tmp_path / "simulated"))
        run_night(workspace, reports=False)
        backtest(workspace, 2023, 2023)
    else:
        as_after(eventful_sector, workspace)
    return Site(workspace)


@pytest.fixture
def visit(served, page):
    expect.set_options(timeout=60_000)
    page.set_default_timeout(120_000)
    page.goto(f"{served}/login")
    page.get_by_label("Name").fill("maria")
    page.get_by_label("Password").fill(PASSWORD)
    with page.expect_navigation():
        page.get_by_role("button", name="Sign in").click()

    def go(address):
        assert page.goto(served + address).status == 200, address

    return go


def banks_on(page):
    return page.locator("main a.bank").all_inner_texts()


def test_counts_searches_and_looks_back_hold_on_every_page(visit, page):
    counts = {}
    for address in ("/", f"/?as_of={THEN}", "/watchlist?kind=manual", "/changes"):
        visit(address)
        for link in page.locator("a.count").all():
            counts[link.get_attribute("href")] = int(re.search(r"\d+", link.inner_text())[0])
    assert counts["/watchlist?severity=high"] == 1
    assert counts["/changes?change=left"] == 2
    for address, count in counts.items():
        visit(address)
        assert len(banks_on(page)) == count, address

    for typed in ("credito", "b001", "caja antigua"):
        page.get_by_label("Find a bank").fill(typed)
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert banks_on(page) == ["Banco de Crédito"]
    visit("/reports?bank=harbour")
    page.get_by_role("link", name="Harbour Savings").click()
    page.wait_for_url("**/reports?bank=B003")

    waiting = [
        f"/{each}as_of={THEN}"
        for each in ("?", "watchlist?bank=quiet&", "banks/harbour?", "stress?bank=harbour&")
    ]
    seen = set()
    while waiting:
        visit(address := waiting.pop())
        for words, link in page.evaluate(LEADS):
            path, query = urlsplit(link).path, parse_qs(urlsplit(link).query)
            if words == "Return to today" or path in ("", "/account"):
                continue
            assert query.get("as_of") == [THEN], (address, words, link)
            kind = re.sub(r"/B\d+", "/bank", path)
            if kind not in seen and "." not in path:
                seen.add(kind)
                waiting.append(link)
    assert {"/changes", "/banks/bank", "/sector", "/stress", "/compare"} <= seen

    page.set_viewport_size(PHONE)
    for address in ("/", "/changes", "/watchlist", "/banks?search=b", "/banks/B001"):
        visit(address)
        assert page.evaluate(LOST_FIGURES) == [], address


@one_database
@pytest.mark.parametrize("site", ["simulated"], indirect=True)
def test_no_page_cuts_or_hides_a_figure_on_a_phone(visit, page):
    page.set_viewport_size(PHONE)
    visit("/banks")
    links = [each.get_attribute("href") for each in page.locator("main a.bank").all()[:3]]
    compared = "&".join(f"bank={each.rpartition('/')[2]}" for each in links)
    waiting, seen = (
        ["/", links[0], "/models/1", "/sector?by=peer_group", f"/compare?{compared}"],
        set(),
    )
    lost = {}
    while waiting:
        visit(address := waiting.pop())
        lost[address] = page.evaluate(LOST_FIGURES)
        for link in page.locator(".sections a, .subsections a").all():
            if (found := link.get_attribute("href")) not in seen:
                seen.add(found)
                waiting.append(found)
    assert {"/models", "/stress", "/runs"} <= set(lost)
    assert {address: figures for address, figures in lost.items() if figures} == {}
