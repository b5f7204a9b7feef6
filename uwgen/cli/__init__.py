"""The `uwgen` command. Each subcommand imports its heavy modules only when it runs."""

from typing import Any

import click

from uwgen import __version__
from uwgen.cli.preview import preview
from uwgen.cli.render import render
from uwgen.errors import UwgenError


class _Commands(click.Group):
    """Shows what the user can put right as one message, with no traceback."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UwgenError as error:
            raise click.ClickException(str(error)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(
                f"{where}{error.strerror or error}. Put that right, and run the same command again."
            ) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="uwgen")
def main() -> None:
    """Make seeded, physically based underwater training data from RGB-D scenes.

    \b
    Example:
      uwgen render --jerlov IB
    """


main.add_command(render)
main.add_command(preview)
