import pytest

from ews.errors import TemplateError
from ews.reports.templates import render
from ews.studies import NAMES


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (b"{{ 1 / 0 }}", "ZeroDivisionError: division by zero"),
        (b"{{ 1 + none }}", "TypeError"),
        (b"{{ nonesuch }}", "'nonesuch' is undefined"),
        (b"{{ 1 | nonesuch }}", "No filter named 'nonesuch'"),
        (b"{{ 'text' | day }}", "Error"),
        (b"{% if %}", "Expected an expression"),
        (b"{% include 'nonesuch.html' %}", "'nonesuch.html' not found"),
        (b"{% include 'part.html' %}", "RecursionError"),
        ("Банк".encode("cp1251"), "it is not UTF-8"),
    ],
)
@pytest.mark.parametrize("asked_for", ["part.html", "whole.html"])
def test_any_mistake_is_named_by_its_file_and_line(tmp_path, mistake, cause, asked_for):
    (tmp_path / "whole.html").write_text("{% include 'part.html' %}")
    (tmp_path / "part.html").write_bytes(b"one\ntwo\n" + mistake + b"\nfour")

    with pytest.raises(TemplateError) as raised:
        render(asked_for, tmp_path, {})

    assert str(raised.value).startswith("The template part.html, line 3, cannot be filled: ")
    assert cause in str(raised.value)


def test_the_workspaces_line_is_blamed_for_what_it_passes_to_a_built_in_template(tmp_path):
    (tmp_path / "own.txt").write_text("{% set digest = 1 %}\n{% include 'mail/digest.txt' %}")

    with pytest.raises(TemplateError, match=r"The template own\.txt, line 2,"):
        render("own.txt", tmp_path, {})


@pytest.mark.parametrize("report", ["bank", "monthly", "model"])
def test_a_report_command_names_the_line_and_shows_no_traceback(small, cli, report):
    small.templates.mkdir()
    (small.templates / f"{report}.html").write_text("\n{{ [].pop() }}")

    said = cli(small, "report", report, exit_code=1).stderr

    assert f"The template {report}.html, line 2, cannot be filled: IndexError" in said


def test_a_study_names_the_line_and_still_gives_its_tables(sqlite_workspace, cli, tmp_path):
    sqlite_workspace.templates.mkdir()
    (sqlite_workspace.templates / "study.html").write_text("\n{{ 1 / 0 }}")
    rows = [f"{n % 2},{n % 2 + n % 7 / 3},{n % 5}" for n in range(60)]
    (tmp_path / "banks.csv").write_text("\n".join(["failed,a,b", *rows]))
    arguments = [NAMES[0], tmp_path / "banks.csv", "--label", "failed", "--pdf", tmp_path / "a.pdf"]

    done = cli(sqlite_workspace, "study", *arguments, exit_code=1)

    assert "The template study.html, line 2, cannot be filled" in done.stderr
    assert done.stdout
