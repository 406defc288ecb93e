"""The `report` and `serve` commands."""

import sys
from pathlib import Path
from threading import Thread
from typing import Annotated

from typer import Argument, Option

from forklore import sim
from forklore.cli import destinations, options
from forklore.cli.terminal import output
from forklore.events.atomic_write import is_stream, write_whole
from forklore.events.errors import ForkloreError

_REPORT = Path("report.html")


@options.plays_batches()
def report(
    source: options.Source,
    out: Annotated[Path, Option(metavar="FILE.html", help="The page to write.")] = _REPORT,
    *,
    batch: options.Batch,
    set: options.Settings = None,
    branch: options.Branch = "main",
    with_secrets: options.WithSecrets = False,
) -> None:
    """Write one web page about a campaign or a scenario, to share."""
    from forklore.cli.web.reports import explanations
    from forklore.cli.web.reports import pages as reports

    destinations.require_derived(out, inputs=destinations.inputs(source, set=set))
    start, settings = options.source(source, set)
    if isinstance(start, Path):
        if settings or batch["seed"] is not None:
            raise ForkloreError(
                "a campaign's report shows what happened; to change it, fork it first"
            )
        page = reports.campaign(start, branch, with_secrets=with_secrets)
    elif branch != "main":
        raise ForkloreError("a branch belongs to a stored campaign, not to a scenario")
    else:
        with output.progress("Playing") as batch["on_progress"]:
            page = explanations.report(start, set or (), **batch)
    write_whole(out, page)
    if not is_stream(out):
        output.say(f"Wrote {out}. It works offline, in any browser.")


def serve(
    place: Annotated[
        str,
        Argument(metavar="[FOLDER|SCENARIO|DB]", help="By default, the current folder."),
    ] = ".",
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="0 takes any free one.")
    ] = 8765,
    no_browser: Annotated[
        bool, Option("--no-browser", help="Only print the workbench's address.")
    ] = False,
) -> None:
    """Design, test and run games in your browser, or explore one campaign there."""
    import webbrowser

    from forklore.cli.web.explorer import routes as explorer
    from forklore.cli.web.explorer.state import Explorer
    from forklore.cli.web.shared import server
    from forklore.cli.web.workbench import pages
    from forklore.cli.web.workbench import routes as workbench

    if is_campaign := not Path(place).is_dir() and options.is_campaign(place):
        sim.show(place, at=1)  # a file that cannot be explored is refused before anything listens
        campaign = Explorer(Path(place))
        routes, page, what = explorer.routes(lambda _: campaign), "/", f"Exploring {campaign.db}"
    else:
        folder, page = pages.opening(place)
        routes, what = workbench.routes(folder), f"The workbench for {folder.path} is"
    with server.listen(port) as socket:
        address = server.address(socket, page)
        print(output.safe(f"{what} at {address} (Ctrl-C stops it)"), flush=True)
        if sys.stdout.isatty() and not (no_browser or is_campaign):
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.run(routes, socket, processes=1 if is_campaign else 2)
