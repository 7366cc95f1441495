import os
from pathlib import Path

import pytest

from seqthink_common.errors import ToolError
from seqthink_common.files.roots import Roots, could_be_a_project, real_path

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and POSIX paths")


def test_paths_start_at_the_first_root_and_read_back(project, home):
    roots = Roots.choose([project, home.resolve()])
    for given, real in {
        "a/../b": project / "b",
        "~/c": home.resolve() / "c",
        "~x": project / "~x",
        "./~": project / "~",
    }.items():
        assert roots.resolve(given) == real == roots.resolve(roots.display(real))


@posix_only
@pytest.mark.parametrize("path", ["..", "../project-old/f", "link/f", "nul\0"])
def test_a_path_that_leaves_the_roots_is_refused(project, path):
    (project / "link").symlink_to(project.parent)
    with pytest.raises(ToolError, match=r"outside the roots|not a usable path"):
        Roots.choose([]).resolve(path)


@posix_only
@pytest.mark.parametrize(
    "folder", ["/", "~", "~/..", "/usr/bin", "/tmp", "/Applications/X", "/x/Claude.app/Contents/MacOS"]
)
def test_where_clients_start_servers_is_no_project(folder):
    assert not could_be_a_project(real_path(folder))
    assert could_be_a_project(Path("/srv/shop"))


@posix_only
def test_without_a_root_the_error_says_how_to_set_one(project):
    project.rmdir()
    with pytest.raises(ToolError, match="--root DIR"):
        Roots.choose([]).resolve("a")
