import pytest

from tests.codegraph.projects import write


@pytest.fixture
def serve(project, mount):
    """`serve({"a.py": "import b"})` writes those files into the project, and gives a client of a server there."""

    def start(files, *flags):
        write(project, files)
        return mount("codegraph", *flags)

    return start
