"""The manual's examples work, and its generated pages are current."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from ews.cli import app
from ews.settings import Settings
from scripts.reference import GENERATED

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("name", GENERATED)
def test_generated_pages_are_current(name):
    assert (ROOT / name).read_text("utf-8") == GENERATED[name](), "Run `make reference`."


def test_links_lead_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    ]

    assert [link for link in links if not link.exists()] == []
    assert set(PAGES[1:]) <= {link.resolve() for link in links}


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


def test_the_first_hour_ends_with_a_watch_list_and_pdfs(cli, tmp_path, monkeypatch):
    steps = re.findall(
        r"(?:^`(\S+)`\n\n)?^```\w+\n(.*?)```",
        (ROOT / "docs/first-hour.md").read_text(),
        re.S | re.M,
    )
    monkeypatch.chdir(tmp_path)

    printed = {}
    for file, text in steps:
        if file:
            Path(file).write_text(text)
        for line in () if file else text.splitlines():
            program, *words = shlex.split(line)
            if program == "mkdir":
                Path(*words).mkdir()
            else:
                done = cli(None, *words, exit_code=3 if "--dry-run" in words else 0)
                printed[line] = done.stdout + done.stderr

    assert 'total_assets = "199"' in printed["ews ingest forms/harbour.csv --dry-run"]
    assert "3 new filings" in printed["ews ingest forms"]
    assert re.search(r"Upland Savings.* 5\.0+%", printed["ews ratios"])
    assert re.search("Upland Savings +critical", printed["ews alerts watch-list"])
    assert len(list(Path("reports").rglob("*.pdf"))) == 3


def test_the_python_example_runs_on_the_demo(cli, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    cli(None, "demo")

    exec(blocks(ROOT / "docs/queries.md", "python")[0], {})

    assert re.search(r"noted\s+analyst", capsys.readouterr().out)
