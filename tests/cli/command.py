import shlex

from typer.testing import CliRunner

from ascendsim.cli import app


def command(*arguments):
    return CliRunner().invoke(app, [str(each) for each in arguments], catch_exceptions=False)


def run(line):
    return command("run", *shlex.split(line))
