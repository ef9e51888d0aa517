"""mlpviz read"""

import warnings

import click
from PIL.Image import DecompressionBombWarning

from mlpviz.errors import InputError
from mlpviz.handwriting import read_digits
from mlpviz.hosts.cli.output import note, print_json, printable
from mlpviz.stage.boards.readings import summary


@click.command("read")
@click.argument("images", nargs=-1, required=True, metavar="IMAGE...")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line, for each file.")
@click.pass_context
def command(ctx: click.Context, images: tuple[str, ...], as_json: bool) -> None:
    """Read the handwritten digits in pictures. A file that cannot be read does not stop the others."""
    warnings.simplefilter("ignore", DecompressionBombWarning)  # the reader has its own, stated limit
    failed = False
    for file in images:
        try:
            reading = read_digits(file)
        except InputError as error:
            failed = True
            if as_json:
                print_json({"file": file, "error": str(error)})
            else:
                note(f"mlpviz: {file}: {error}")
            continue
        if as_json:
            print_json({"file": file, **reading.as_json()})
        else:
            click.echo(f"{printable(file)}: {summary(reading)}")
    ctx.exit(int(failed))
