"""Each bundle, through the bundle format's own validator and library."""

import json
import os
from pathlib import Path

import pytest

from tests.e2e.installing import USER_ENVIRONMENT, UV, build_dist, run, unpack_bundle
from tests.e2e.jobs import SERVERS, job_of
from tests.harness import Wire

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    return build_dist(tmp_path_factory.mktemp("dist"))


def start(bundle, form):
    """As Claude Desktop does, once the user has filled in the form."""
    launch = json.loads(run("node", HERE / "bundle.mjs", bundle, json.dumps(form)).stdout)
    assert launch["command"] == "uv"
    environment = USER_ENVIRONMENT | launch["env"] | {"SEQTHINK_HOME": os.environ["SEQTHINK_HOME"]}
    return Wire([UV, *launch["args"]], env=environment, cwd=bundle)


@pytest.mark.parametrize("server", SERVERS)
def test_a_bundle_is_valid_and_does_its_job_when_unpacked_elsewhere(server, dist, project, tmp_path):
    bundle = unpack_bundle(dist, server, tmp_path / "Claude Extensions")
    run("node", HERE / "node_modules/@anthropic-ai/mcpb/dist/cli/cli.js", "validate", bundle / "manifest.json")
    with job_of(server, project) as job:
        form = {name.replace("-", "_"): value for name, value in job.settings.items()}
        if "root" in form:
            form["root"] = [str(project), str(tmp_path / "Claude Extensions" / "wheels")]
        with start(bundle, form) as wire:
            assert (
                wire.greeting["serverInfo"]["version"] == json.loads((bundle / "manifest.json").read_bytes())["version"]
            )
            job.do(wire)


def test_with_no_folder_the_bundles_own_is_not_the_root(dist, tmp_path):
    with start(unpack_bundle(dist, "shell", tmp_path / "bundle"), {"root": ["${user_config.root}"]}) as wire:
        assert "has no root folder" in wire.refusal("read_file", path="manifest.json")
