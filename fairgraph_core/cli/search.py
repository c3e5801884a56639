"""`fairgraph search`."""

from typing import Annotated, Any

import typer

import fairgraph_core as fg
from fairgraph_core._utils.progress import portion
from fairgraph_core.cli import flags, shared, terminal
from fairgraph_core.metrics.policy import RAW, SERVES, Policy
from fairgraph_core.model.protocol import BACKBONES, TrainingProtocol
from fairgraph_core.reporting.command import AUDIT_PREFIX


@flags.with_flags(
    flags.policy_flags(),
    flags.load_flags(),
    flags.audit_flags(AUDIT_PREFIX),
    flags.training_flags("Training the models"),
)
def search(
    source: shared.Source,
    out: shared.Out,
    edges: shared.Edges = None,
    serve: Annotated[
        str, typer.Option(metavar="NAME", help=f"Who will be scored: {', '.join(SERVES)}.")
    ] = RAW,
    backbone: Annotated[
        str, typer.Option(metavar="NAME", help=f"The model to search for: {', '.join(BACKBONES)}.")
    ] = "gcn",
    test_share: Annotated[
        float, typer.Option(metavar="NUMBER", help="The share set aside, if there is no --split.")
    ] = 0.25,
    keep: shared.Keep = None,
    mask: shared.Mask = None,
    format: shared.Format = "csv",
    seed: shared.Seed = 0,
    device: shared.Device = "auto",
    fail_unless_met: shared.FailUnlessMet = False,
    as_json: shared.AsJson = False,
    **given: Any,
) -> int:
    from fairgraph_core.cli import run_output
    from fairgraph_core.reporting.output import bundle

    policy = flags.policy(given, serve) or Policy(serve=serve)
    protocol = TrainingProtocol(**flags.training_changes(given))
    options = flags.debiasing_options(seed, keep, mask, given)
    inputs = shared.existing(source, edges)
    bundle.check_destination(out, format, inputs)
    shared.check_device(device)
    with terminal.progress_bar() as progress:
        graph = shared.load_source(source, edges, given, portion(progress, 0.0, 0.03))
        found = fg.search(
            graph, policy, backbone, **options, test_share=test_share, protocol=protocol,
            device=device, progress=portion(progress, 0.03, 0.98),
        )  # fmt: skip
        run = fg.Run.of_search(found)
        written = bundle.write_bundle(run, out, format, inputs)
    return run_output.finish(run, as_json, out, written, fail_unless_met)
