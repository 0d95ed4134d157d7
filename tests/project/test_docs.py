"""The manual's examples work, and its generated pages are current."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from ews.cli import app
from ews.library import Supervision
from ews.settings import Settings
from scripts.reference import GENERATED

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("name", GENERATED)
def test_generated_pages_are_current(name):
    assert (ROOT / name).read_text("utf-8") == GENERATED[name](), "Run `make reference`."


def anchors(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    links = [
        ((page.parent / path).resolve() if path else page, anchor)
        for page in [*PAGES, ROOT / "CHANGELOG.md"]
        for path, anchor in re.findall(r"]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8"))
    ]

    assert [target for target, _ in links if not target.exists()] == []
    assert [(page, name) for page, name in links if name and name not in anchors(page)] == []
    assert set(PAGES[1:]) <= {target for target, _ in links}


def test_the_files_that_the_architecture_names_exist():
    names = re.findall(r"`(\w[\w/]*/(?:\w+\.\w+)?)`", (ROOT / "docs/architecture.md").read_text())
    assert names

    assert [n for n in names if not (ROOT / n).exists() and not (ROOT / "ews" / n).exists()] == []


def test_the_reference_names_every_python_method():
    page = (ROOT / "docs/reference/python-and-sql.md").read_text("utf-8")
    named = re.findall(r"`(\w+)`", re.search(r"\| To \| Methods.*?\n\n", page, re.DOTALL)[0])

    assert set(named) == {name for name in dir(Supervision) if not name.startswith("_")}


def test_every_command_in_the_manual_parses():
    lines = [line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines()]
    lines += re.findall(r"Example: `(.*)`", (ROOT / "docs/reference/commands.md").read_text())
    commands = [re.split(r" [|>](?!=)", line)[0] for line in lines if line.startswith("ews ")]
    assert len(commands) > 50

    for line in commands:
        name, *words = shlex.split(line, comments=True)
        command, context = typer.main.get_command(app), None
        while hasattr(command, "list_commands"):
            context = typer.Context(command, context, name)
            name, *words = words
            command = command.get_command(context, name)
        known = {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known, line


def test_settings_in_the_manual_are_valid(tmp_path):
    examples = [
        block
        for page in PAGES
        if page.stem not in ("profiles", "stress", "first-hour")
        for block in blocks(page, "toml")
    ]
    assert examples

    for example in examples:
        (tmp_path / "ews.toml").write_text(example, "utf-8")
        assert Settings.from_toml(tmp_path / "ews.toml") != Settings()


def test_the_first_hour_prints_what_it_shows_and_ends_with_a_pdf(cli, tmp_path, monkeypatch):
    page = (ROOT / "docs/first-hour.md").read_text("utf-8").partition("## 5.")[0]
    steps = re.findall(r"(?:^`(\S+)`\n\n)?^```(\w+)\n(.*?)```", page, re.S | re.M)
    monkeypatch.chdir(tmp_path)

    def run(line):
        program, *words = shlex.split(line)
        if program == "mkdir":
            Path(*words).mkdir()
            return ""
        done = cli(None, *words, exit_code=3 if "--dry-run" in words else 0)
        return done.stdout + done.stderr

    for file, language, text in steps:
        if file:
            Path(file).write_text(text)
        elif language == "sh":
            printed = " ".join(" ".join(map(run, text.splitlines())).split())
        else:
            for shown in re.split("[…\n]", text):
                assert " ".join(shown.split()) in printed

    assert [pdf.name for pdf in Path("reports").rglob("*.pdf")] == [
        "B02_upland-savings_2024-12-31.pdf"
    ]


def test_the_python_example_runs(cli, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("one.csv").write_text("bank_id,period,total_assets,total_equity\nB1,2024-12-31,100,-1\n")
    for command in ("init", "ingest one.csv", "run --no-reports"):
        cli(None, *command.split(), "--workspace", "demo")

    exec(blocks(ROOT / "docs/queries.md", "python")[0], {})

    assert re.search(r"noted\s+analyst", capsys.readouterr().out)
