"""On a small project in each typed language, the graph says exactly what the real compiler does.

After a change to a project, `python -m tests.bench.codegraph.truths --samples LANGUAGE` asks the compiler again.
"""

import json
import shutil
from pathlib import Path

import pytest

from tests.bench.codegraph.languages import judged
from tests.harness import run_command

HERE = Path(__file__).parent


def truth_and_answer(language, project):
    shutil.copytree(HERE / language / "project", project, dirs_exist_ok=True)
    exported = run_command("codegraph", "export", project, "--format", "symbols", check=True)
    assert exported.stderr == ""  # It would name any file that did not parse.
    return json.loads((HERE / language / "truth.json").read_bytes()), json.loads(exported.stdout)


@pytest.mark.parametrize("language", ["go", "java", "csharp", "rust", "c", "cpp"])
def test_edges_calls_and_types_are_the_compilers(language, project):
    truth, answer = truth_and_answer(language, project)
    for label, (found, wanted) in judged(truth, answer).items():
        assert wanted, f"The sample has no {label}."
        assert (sorted(found - wanted), sorted(wanted - found)) == ([], []), f"Wrong and missed {label}."


@pytest.mark.parametrize("language", ["python", "typescript"])
def test_references_are_the_type_checkers(language, project):
    truth, answer = truth_and_answer(language, project)
    ours = {(reference["file"], reference["line"]): reference["uses"] for reference in answer["references"]}
    wanted = {reference["name"]: sorted(reference["uses"]) for reference in truth["references"]}
    found = {reference["name"]: ours[reference["file"], reference["line"]] for reference in truth["references"]}
    assert any(wanted.values())
    assert found == wanted
