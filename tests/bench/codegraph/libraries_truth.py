"""Prints public names of installed packages, with where `inspect` finds them. Run by the packages' own Python.

Usage: libraries_truth.py MODULE...   Prints {module: [{name, places: [[file, first line, last line]]}]}.
"""

import importlib
import inspect
import json
import random
import sys
import sysconfig
import warnings


def place_of(value):
    """None for what has no source among the installed packages."""
    if isinstance(value, property):
        value = value.fget
    elif isinstance(value, classmethod | staticmethod):
        value = value.__func__
    if not (inspect.isfunction(value) or inspect.isclass(value)):
        return None
    try:
        value = value if inspect.isclass(value) else inspect.unwrap(value)
        file = inspect.getsourcefile(value)
        lines, first = inspect.getsourcelines(value)
    except (OSError, TypeError):
        return None
    if "<locals>" in value.__qualname__ or not (file or "").startswith(sysconfig.get_path("purelib")):
        return None  # For a function that another one makes, inspect shows the factory.
    return [file, first, first + len(lines) - 1]


def names_in(module):
    for name in getattr(module, "__all__", None) or dir(module):
        value = getattr(module, name, None)
        if name.startswith("_"):
            continue
        yield f"{module.__name__}.{name}", value
        for member in dir(value) if inspect.isclass(value) else ():
            if not member.startswith("_"):
                yield f"{module.__name__}.{name}.{member}", inspect.getattr_static(value, member, None)


def sample_of(module, count=40):
    """Half of them top-level names, and half members."""
    candidates = sorted(names_in(module), key=lambda pair: pair[0])
    random.Random(1).shuffle(candidates)
    by_level = {False: [], True: []}
    for name, value in candidates:
        chosen = by_level[name.count(".") > module.__name__.count(".") + 1]
        if len(chosen) < count // 2 and (place := place_of(value)):
            chosen.append({"name": name, "places": [place]})
    return by_level[False] + by_level[True]


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps({name: sample_of(importlib.import_module(name)) for name in sys.argv[1:]}))
