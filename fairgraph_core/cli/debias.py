"""`fairgraph debias`."""

from typing import Annotated, Any

import typer

import fairgraph_core as fg
from fairgraph_core._utils.progress import portion
from fairgraph_core.cli import flags, shared, terminal
from fairgraph_core.errors import FairGraphError
from fairgraph_core.metrics.policy import DEBIASED, SERVES, checked_policy, checked_serves
from fairgraph_core.model.folds import check_labels
from fairgraph_core.model.protocol import BACKBONES, BASELINES, PRESETS, resolve_protocol
from fairgraph_core.reporting.command import AUDIT_PREFIX


def _names_option(what: str, names: Any) -> Any:
    return typer.Option(metavar="NAMES", help=f"{what}, with commas: {', '.join(names)}.")


@flags.with_flags(
    flags.load_flags(),
    flags.method_flags(),
    flags.audit_flags(AUDIT_PREFIX),
    flags.training_flags(),
    flags.policy_flags(),
)
def debias(
    source: shared.Source,
    out: shared.Out,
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
    serve: Annotated[
        list[str] | None, _names_option("Who is scored. A policy is about the first", SERVES)
    ] = None,
    format: shared.Format = "csv",
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    fail_unless_met: shared.FailUnlessMet = False,
    as_json: shared.AsJson = False,
    **given: Any,
) -> int:
    from fairgraph_core.cli import run_output
    from fairgraph_core.reporting.output import bundle

    chosen = flags.chosen_method(method, given)
    options = flags.debiasing_options(seed, keep, mask, given)
    models = _models(compare, baselines, protocol, flags.listed(serve), given)
    run_output.check_gate(fail_unless_met, models["policy"] if models else None)
    inputs = shared.existing(source, edges)
    bundle.check_destination(out, format, inputs)
    shared.check_device(device)

    with terminal.progress_bar() as progress:
        graph = shared.load_source(source, edges, given, portion(progress, 0.0, 0.1))
        if models:
            check_labels(graph, models["protocol"].folds)
            if models["policy"] is not None:
                checked_policy(models["policy"], graph)
        halfway = 0.55 if models else 0.95
        result = fg.debias(
            graph, chosen, **options, device=device, progress=portion(progress, 0.1, halfway)
        )
        comparison = None
        if models:
            comparison = fg.compare(
                graph, result, **models, seed=seed, device=device,
                progress=portion(progress, halfway, 0.95),
            )  # fmt: skip
        run = fg.Run(graph, result, comparison)
        written = bundle.write_bundle(run, out, format, inputs)
    return run_output.finish(run, as_json, out, written, fail_unless_met)


def _models(
    compare: list[str] | None,
    baselines: list[str] | None,
    protocol: str | None,
    serves: list[str],
    given: flags.Given,
) -> dict[str, Any] | None:
    """The arguments of `compare` that --compare and its companions ask for."""
    from fairgraph_core.model import backbones

    changes, policy = flags.training_changes(given), flags.policy(given, *serves[:1])
    if compare is None:
        if baselines or protocol or changes or serves or policy:
            raise FairGraphError(
                "--baselines, --protocol, --serve, a policy and the --train flags say how to "
                "compare models. Add --compare gcn, or leave them out."
            )
        return None
    return {
        "backbones": list(backbones.named_backbones(flags.listed(compare), (), ())),
        "baselines": backbones.baseline_keys(flags.listed(baselines)),
        "protocol": resolve_protocol(protocol or "default").updated(**changes),
        "serve": checked_serves(serves or DEBIASED),
        "policy": policy,
    }
