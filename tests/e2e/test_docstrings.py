"""The examples in the source's docstrings run as tests."""

import doctest
import importlib

import pytest

from tests.e2e.jobs import REPOSITORY


def modules_with_examples():
    names = []
    for source in sorted(REPOSITORY.glob("packages/*/src")):
        for file in sorted(source.rglob("*.py")):
            if ">>> " in file.read_text(encoding="utf-8"):
                parts = file.relative_to(source).with_suffix("").parts
                names.append(".".join(parts).removesuffix(".__init__"))
    return names


@pytest.mark.parametrize("name", modules_with_examples())
def test_examples_give_what_they_show(name):
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    assert doctest.testmod(importlib.import_module(name), optionflags=flags).failed == 0
