import pytest

from tests.harness import GENERATIONS


@pytest.mark.parametrize("generation", GENERATIONS)
def test_an_unknown_tool_is_an_error_result(spawn, mount, generation):
    for start in (spawn, mount):
        assert "There is no tool nope" in start("core", generation=generation).refusal("nope")
