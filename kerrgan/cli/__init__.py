"""The command line: parsing and printing only. Each command imports what it needs when it runs."""

import logging
import sys

import click

import kerrgan
from kerrgan.cli import data, estimator, evaluation, images, juttner, training
from kerrgan.errors import KerrganError, StoppedError


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(kerrgan.__version__)
def commands() -> None:
    """Learn from ray-traced black-hole images, and generate more at any spin."""


for command in [
    training.train,
    training.export,
    images.generate,
    evaluation.evaluate,
    estimator.train_regressor,
    estimator.estimate,
    images.augment,
    images.simulate,
    data.inspect,
    data.prepare,
    juttner.juttner,
    juttner.train_juttner,
]:
    commands.add_command(command)


class _Echo(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        is_note = record.levelno >= logging.WARNING
        click.echo("Note: " * is_note + record.getMessage(), err=is_note)


def run(arguments: list[str]) -> int:
    """Run a command and return its exit status. A user's mistake gets a message, not a trace."""
    logger, handler = logging.getLogger("kerrgan"), _Echo()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    logger.propagate = False
    try:
        return commands.main(arguments, "kerrgan", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        message, status = error.format_message(), 2
    except click.ClickException as error:
        message, status = f"Error: {error.format_message()}", 2
    except (KerrganError, OSError) as error:
        message, status = f"Error: {error}", 1
    except StoppedError as error:
        message, status = str(error), 128 + error.signal_number
    except click.Abort:
        message, status = "Interrupted", 130
    finally:
        logger.removeHandler(handler)
        logger.propagate = True
    click.echo(message, err=True)
    return status


def main(*command: str) -> None:
    sys.exit(run([*command, *sys.argv[1:]]))
