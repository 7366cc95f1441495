import contextlib

import pytest

from seqthink_codegraph.index.projects import Projects
from seqthink_codegraph.index.workers import new_workers
from seqthink_codegraph.queries.routing.table import route_table
from seqthink_common.files.roots import Roots
from seqthink_common.state.home import Home
from tests.codegraph.projects import write
from tests.codegraph.routes.checks import found_routes, marked_routes


@pytest.fixture(scope="module")
def workers():
    with contextlib.closing(new_workers()) as started:
        yield started


@pytest.fixture
def check_routes(project, tmp_path, workers):
    """Checks that the files have exactly the routes that they mark, and gaps in the files given. Gives the table."""

    def check(files, gaps=()):
        write(project, files)
        with contextlib.closing(Projects(Roots((project,)), Home.locate(tmp_path / "state"), workers)) as projects:
            table = route_table(projects.at(project).refresh().result().graph)
        assert found_routes(table) == marked_routes(files)
        assert [f"{gap.file}:{gap.line}" for gap in table.gaps] == list(gaps)
        return table

    return check
