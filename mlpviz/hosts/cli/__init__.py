"""The mlpviz command."""

import sys
from importlib import import_module

import click

from mlpviz.errors import InputError, printable, within_memory
from mlpviz.hosts.cli.spelling import spell_out_what_cannot_be_encoded
from mlpviz.hosts.streamlit.serve import serve

# Summaries stand here so that `mlpviz --help` need not import the commands.
COMMANDS = {
    "train": "Race networks on a data set or on your own table.",
    "sweep": "Vary one or two settings over several seeds.",
    "read": "Read the handwritten digits in pictures.",
    "site": "Write a static site that trains in each visitor's browser.",
    "reproduce": "Rerun a published experiment and compare.",
}


def _load_plugins(ctx: click.Context, option: click.Parameter, files: tuple[str, ...]) -> None:
    for file in files:
        from mlpviz.plugins import load_plugin  # brings NumPy, which --help does without

        load_plugin(file)
        ctx.meta.setdefault("plugins", []).append(file)  # a site has to carry them


plugin_option = click.option(
    "--plugin",
    multiple=True,
    metavar="FILE.py",
    is_eager=True,
    expose_value=False,
    callback=_load_plugins,
    help="Run this file, to race its own activations, init rules and optimizers.",
)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        from threadpoolctl import threadpool_limits

        command: click.Command = import_module(f"mlpviz.hosts.cli.{cmd_name}").command
        threadpool_limits(1)  # at these sizes more BLAS threads gain little, and on a busy machine they lose a lot
        if cmd_name in ("train", "sweep", "site") and not any(each.name == "plugin" for each in command.params):
            plugin_option(command)  # it may follow the command's name as well
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=LazyGroup, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--host", help="The address to listen on; 0.0.0.0 opens the app to your network.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(1, 65535), help="[default: 8501, or the next free one]")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="A host name that a proxy passes on.")
@click.option("--base-path", metavar="PATH", help="The sub-path that a proxy serves the app under.")
@plugin_option
@click.version_option(package_name="mlpviz")
@click.pass_context
def cli(ctx: click.Context, host: str | None, port: int | None, names: tuple[str, ...], base_path: str | None) -> None:
    """Watch multilayer perceptrons learn. With no command, this opens the app."""
    if ctx.invoked_subcommand is None:
        serve(host, port, names, base_path)


def main(arguments: list[str] | None = None) -> None:
    """Every failure that a person can cause is one line on stderr."""
    spell_out_what_cannot_be_encoded()
    try:
        sys.exit(within_memory(cli.main)(arguments, "mlpviz", standalone_mode=False))
    except click.ClickException as error:
        message, code = error.format_message(), 2
    except InputError as error:
        message, code = str(error), 1
    except OSError as error:
        message, code = f"{error.filename}: {error.strerror}" if error.filename else error.strerror or str(error), 1
    except click.Abort:
        message, code = "Interrupted.", 130
    line = " ".join(map(str.strip, message.splitlines()))  # spaces within a file's or a sheet's name stay
    click.echo(f"mlpviz: {printable(line)}", err=True)
    sys.exit(code)
