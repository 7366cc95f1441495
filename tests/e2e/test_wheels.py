"""Nobody needs a compiler: each locked dependency of the servers has a wheel for each system that we name."""

import tomllib

import pytest
from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename

from tests.e2e.jobs import REPOSITORY

LOCKED = tomllib.loads((REPOSITORY / "uv.lock").read_text(encoding="utf-8"))["package"]


def manylinux(machine):
    return [f"manylinux2014_{machine}", *(f"manylinux_2_{minor}_{machine}" for minor in range(5, 35))]


SYSTEMS = {
    ("linux", "x86_64"): manylinux("x86_64"),
    ("linux", "aarch64"): manylinux("aarch64"),
    ("darwin", "arm64"): list(tags.mac_platforms((14, 0), "arm64")),
    ("darwin", "x86_64"): list(tags.mac_platforms((13, 0), "x86_64")),
    ("win32", "AMD64"): ["win_amd64"],
}


def needed_packages(environment):
    pending, seen = [{"name": "seqthink"}], []
    while pending:
        wanted = pending.pop()
        if wanted in seen or ("marker" in wanted and not Marker(wanted["marker"]).evaluate(environment)):
            continue
        seen.append(wanted)
        (package,) = (
            one for one in LOCKED if one["name"] == wanted["name"] and wanted.get("version") in (None, one["version"])
        )
        pending += package.get("dependencies", ())
        for extra in wanted.get("extra", ()):
            pending += package["optional-dependencies"][extra]
        if "registry" in package["source"]:
            yield package


def has_wheel(package, usable):
    names = (wheel["url"].rpartition("/")[2] for wheel in package.get("wheels", ()))
    return any(usable & parse_wheel_filename(name)[3] for name in names)


@pytest.mark.parametrize("minor", [11, 12, 13, 14])
@pytest.mark.parametrize(("system", "machine"), SYSTEMS)
def test_every_dependency_has_a_wheel(system, machine, minor):
    platforms = SYSTEMS[system, machine]
    usable = {
        *tags.cpython_tags((3, minor), [f"cp3{minor}"], platforms),
        *tags.compatible_tags((3, minor), f"cp3{minor}", platforms),
    }
    environment = {"sys_platform": system, "platform_machine": machine, "python_full_version": f"3.{minor}.0"}
    packages = list(needed_packages(environment))
    assert {"cryptography", "libcst"} <= {package["name"] for package in packages}
    assert {package["name"] for package in packages if not has_wheel(package, usable)} == set()
