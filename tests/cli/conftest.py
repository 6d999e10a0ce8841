import pytest

from firth_cli.main import _run


@pytest.fixture
def command(capsys):
    """Run a command line in this process, and return what it printed."""

    def command(line):
        _run(line.split())
        return capsys.readouterr().out

    return command
