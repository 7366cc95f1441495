"""Asks real compilers, type checkers and test runs what a code base means. Their answers are the benchmarks' truths.

    python -m tests.bench.codegraph.truths --data DIR [NAME...]   rewrites DIR/truths from the pinned sources
    python -m tests.bench.codegraph.truths --samples [NAME...]    rewrites tests/codegraph/compilers/*/truth.json

It needs Linux on x86-64, with micromamba, npm, uv, gcc and JDK 17. `oracles` installs the other tools under `.bench`.
Only the truths named `tests-*` run any of a code base's own code. The formats are described in `records`, `pyright`,
`references.cjs` and `traced_tests`.
"""

import argparse
import gzip
import json
from functools import partial
from pathlib import Path

from tests.bench.codegraph import corpora, debian
from tests.bench.codegraph.truths import oracles

SAMPLES = Path(__file__).parents[3] / "codegraph" / "compilers"
_EVERY_DEFINITION = 10_000


def published_truths(data):
    """For the name of each published truth, a function that makes it."""
    click, jinja2 = partial(corpora.from_sdist, "click", "8.3.0"), partial(corpora.from_sdist, "jinja2", "3.1.6")
    makers = {
        "references-rxjs": lambda: oracles.typescript_references(corpora.rxjs()),
        "references-jinja2": lambda: oracles.python_references(jinja2(), "src/jinja2"),
        "tests-click": lambda: oracles.traced_tests(click(), "src/click"),
        "tests-jinja2": lambda: oracles.traced_tests(jinja2(), "src/jinja2"),
    }
    for corpus in json.loads((data / "corpora.json").read_bytes()):
        if "oracle_args" in corpus:
            makers[corpus["name"]] = partial(compiled_truth, corpus)
    return makers


def compiled_truth(corpus):
    root = debian.unpacked(corpus).resolve()
    arguments = [argument.replace("{root}", str(root)) for argument in corpus["oracle_args"]]
    return oracles.compiled(corpus["language"], root, arguments)


def sample_truth(language):
    root = SAMPLES / language / "project"
    if language == "python":
        return oracles.python_references(root, "shop", _EVERY_DEFINITION)
    if language == "typescript":
        return oracles.typescript_references(root, _EVERY_DEFINITION)
    return oracles.compiled(language, root, ["-Iinclude"] if language in ("c", "cpp") else [])


def readable_json(truth):
    """One row to a line, so that a change to a sample gives a small diff."""
    sections = []
    for key, rows in truth.items():
        if isinstance(rows, list) and rows:
            lines = ",\n".join(f"  {json.dumps(row)}" for row in rows)
            sections.append(f' "{key}": [\n{lines}\n ]')
        else:
            sections.append(f' "{key}": {json.dumps(rows)}')
    return "{\n" + ",\n".join(sections) + "\n}\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="a truth, or a sample's language; default: all")
    which = parser.add_mutually_exclusive_group(required=True)
    which.add_argument("--data", type=Path, help="the folder of public data sets")
    which.add_argument("--samples", action="store_true", help="the small projects that `make test` checks")
    options = parser.parse_args()

    if options.samples:
        for language in options.names or sorted(path.parent.name for path in SAMPLES.glob("*/project")):
            (SAMPLES / language / "truth.json").write_text(readable_json(sample_truth(language)), encoding="utf-8")
        return
    makers = published_truths(options.data)
    (options.data / "truths").mkdir(exist_ok=True)
    for name in options.names or makers:
        text = json.dumps(makers[name]())
        (options.data / "truths" / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
        print(name, flush=True)


if __name__ == "__main__":
    main()
