"""`fairgraph debias`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import fairgraph_core as fg
from fairgraph_core._utils.progress import portion
from fairgraph_core._utils.settings import checked_seed
from fairgraph_core._utils.words import join_words
from fairgraph_core.cli import flags, shared, terminal
from fairgraph_core.errors import FairGraphError
from fairgraph_core.evaluation import variants
from fairgraph_core.evaluation.folds import check_labels
from fairgraph_core.evaluation.protocol import BACKBONES, BASELINES, PRESETS, resolve_protocol
from fairgraph_core.reporting.command import AUDIT_PREFIX
from fairgraph_core.reporting.output.formats import FORMATS


def _names_option(what: str, names: Any) -> Any:
    return typer.Option(metavar="NAMES", help=f"{what}, with commas: {', '.join(names)}.")


@flags.with_flags(
    flags.load_flags(),
    flags.method_flags(),
    flags.audit_flags(AUDIT_PREFIX),
    flags.training_flags(),
)
def command(
    source: shared.Source,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")],
    edges: shared.Edges = None,
    method: shared.MethodKey = "edits",
    keep: shared.Keep = None,
    mask: shared.Mask = None,
    compare: Annotated[
        list[str] | None, _names_option("Models to train before and after", BACKBONES)
    ] = None,
    baselines: Annotated[list[str] | None, _names_option("Baselines to add", BASELINES)] = None,
    protocol: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"How they train: {' or '.join(PRESETS)}.")
    ] = None,
    format: Annotated[str, typer.Option(metavar="NAME", help=", ".join(FORMATS))] = "csv",
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    as_json: shared.AsJson = False,
    **given: Any,
) -> None:
    from fairgraph_core.cli import run_output
    from fairgraph_core.reporting.output import bundle

    chosen, seed = flags.chosen_method(method, given), checked_seed(seed)
    audit_settings = flags.audit_settings(given, AUDIT_PREFIX)
    models = _models(compare, baselines, protocol, flags.training_changes(given))
    inputs = [path for path in (source, edges) if path and Path(path).exists()]
    bundle.check_destination(out, format, inputs)
    shared.check_device(device)

    with terminal.progress_bar() as progress:
        graph = shared.load_source(source, edges, given, portion(progress, 0.0, 0.1))
        if models:
            check_labels(graph, models["protocol"].folds)
        halfway = 0.55 if models else 0.95
        result = fg.debias(
            graph, chosen, seed=seed, keep=flags.typed_text(keep or []),
            mask=flags.typed_text(mask or []), audit_settings=audit_settings, device=device,
            progress=portion(progress, 0.1, halfway),
        )  # fmt: skip
        comparison = None
        if models:
            comparison = fg.compare(
                graph, result, **models, seed=seed, device=device,
                progress=portion(progress, halfway, 0.95),
            )  # fmt: skip
        run = fg.Run(graph, result, comparison)
        written = bundle.write_bundle(run, out, format, inputs)
    if as_json:
        terminal.print_json(
            run_output.run_json(run) | {"files": [str(out / name) for name in written]}
        )
    else:
        run_output.show_run(run)
        terminal.say()
        terminal.say(f"Wrote {join_words(written)} to {out}")


def _models(
    compare: list[str] | None,
    baselines: list[str] | None,
    protocol: str | None,
    changes: dict[str, Any],
) -> dict[str, Any] | None:
    """The arguments of `compare` that --compare and its companions ask for."""

    def split(values: list[str] | None) -> list[str]:
        return [name for value in values or [] for name in value.split(",") if name.strip()]

    if compare is None:
        if baselines or protocol or changes:
            raise FairGraphError(
                "--baselines, --protocol and the --train flags say how to compare models. "
                "Add --compare gcn, or leave them out."
            )
        return None
    return {
        "backbones": list(variants.named_backbones(split(compare), (), ())),
        "baselines": variants.baseline_keys(split(baselines)),
        "protocol": resolve_protocol(protocol or "default").updated(**changes),
    }
