import pytest

from tests.core.chat import Chat


@pytest.fixture
def start(mount):
    """`start(*flags)` gives a chat with a new server on the test's store."""
    return lambda *flags, **options: Chat(mount("core", "--disable-thought-logging", *flags, **options))


@pytest.fixture
def chat(start):
    return start()


@pytest.fixture
def cli(capsys):
    """Runs a command line in this process, and returns what it printed."""
    from seqthink_common.cli.main import execute
    from seqthink_core.program import PROGRAM

    def run(*words, status=0):
        capsys.readouterr()
        assert execute(PROGRAM, [*map(str, words)]) == status, capsys.readouterr()
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run
