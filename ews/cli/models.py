"""Commands that train models and govern them."""

from dataclasses import asdict
from typing import Annotated

import typer

from ews.cli.options import (
    AsOfOption,
    ByOption,
    FormatOption,
    OutOption,
    ReasonOption,
    WorkspaceOption,
    actor,
    workspace_at,
)
from ews.cli.output import say, show
from ews.domain.vocabulary import Labels, Preset

app = typer.Typer()
models = typer.Typer(help="List, inspect and activate model versions.", no_args_is_help=True)
app.add_typer(models, name="models")

PresetOption = Annotated[
    Preset | None, typer.Option(help="The method. Default: as in ews.toml, else sector.")
]
LabelsOption = Annotated[Labels | None, typer.Option(help="What makes a bank unsound.")]

LISTED = {
    "model_id": "",
    "status": "",
    "preset": "",
    "labels": "",
    "trained_as_of": "",
    "filings": ",",
    "unsound_banks": ",",
    "own_weight": ".0%",
    "activated_by": "",
    "reason": "",
}


@app.command(epilog="Example: ews train --as-of 2009-06-01")
def train(
    as_of: AsOfOption = None,
    preset: PresetOption = None,
    labels: LabelsOption = None,
    challenger: Annotated[
        bool, typer.Option("--challenger", help="Score it beside the active model, not instead.")
    ] = False,
    by: ByOption = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Fit the models on the outcomes known by a day, and activate them."""
    from ews.cli.model_tables import model_tables
    from ews.cli.output import show_results
    from ews.domain.models import ModelHealth
    from ews.operations.train import train

    trained = train(
        workspace_at(workspace),
        as_of=as_of,
        preset=preset,
        labels=labels,
        challenger=challenger,
        by=actor(by),
    )
    if not trained.is_new:
        say(f"The result is the same as model {trained.model_id}, so no version was added.")
    show_results(asdict(trained.summary), model_tables(trained.summary, ModelHealth()), format, out)


@models.command("list", epilog="Example: ews models list --format csv")
def list_(
    format: FormatOption = None, out: OutOption = None, workspace: WorkspaceOption = None
) -> None:
    """List the model versions, newest first."""
    from ews.operations.models import list_models

    none_yet = "No model has been trained. `ews train` fits one."
    show(list_models(workspace_at(workspace)), format, out, shown=LISTED, when_empty=none_yet)


@models.command("show", epilog="Example: ews models show 2 --format json")
def show_(
    model_id: Annotated[
        int | None, typer.Argument(metavar="[ID]", help="Default: the active model.")
    ] = None,
    format: FormatOption = None,
    out: OutOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Show a model's data, equations, errors, drift and challengers. JSON gives every statistic."""
    from ews.cli.model_tables import model_tables
    from ews.cli.output import show_results
    from ews.operations.models import show_model

    shown = show_model(workspace_at(workspace), model_id)
    show_results(shown.to_json(), model_tables(shown.summary, shown.health), format, out)


@models.command(epilog='Example: ews models activate 2 --reason "Approved by the model committee"')
def activate(
    model_id: Annotated[int, typer.Argument(metavar="ID", help="As `ews models list` gives it.")],
    reason: ReasonOption,
    by: ByOption = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Make a version the one that runs use."""
    from ews.operations.models import activate

    changed = activate(workspace_at(workspace), model_id, reason, by=actor(by))
    typer.echo(f"Model {model_id} is {'now' if changed else 'already'} active.")
