"""Fits the word weights of the tool recommender: `python -m tests.bench.core.fit DATA`.

The weights for kinds of tool are a multinomial logistic regression on top of the catalogue's own scores, trained with
AdaGrad. A term is vague by the number of tools whose requests use it though their descriptions do not.
"""

import json
import math
import random
import sys
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from seqthink_core.recommend.catalog import BUILT_IN, DEFAULT, Entry, load_catalogs
from seqthink_core.recommend.features import Reading, read_thought
from seqthink_core.recommend.ranking import NO_TOOL, WEIGHTS_FILE, Ranking

CREDIT = (
    "Fitted by tests/bench/core/fit.py on model-written examples and on thoughts from sola-st/llm-agents-study "
    "(MIT, copyright 2025 Islem Bouzenia), and on ToolE from HowieHwong/MetaTool (MIT)."
)
EPOCHS = 20
RATE = 0.25
SHRINKAGE = 0.025
SMALLEST_WEIGHT = 0.03
HALVING_TOOLS = 7
LEAST_MATCH = 0.2

RANKING = Ranking(load_catalogs(DEFAULT, BUILT_IN))
KIND_OF = {entry.name.rpartition("__")[2]: entry.kind for entry in RANKING.entries} | {"none": NO_TOOL}


@dataclass
class Example:
    source: str
    reading: Reading
    kind: str


def recorded_examples(path):
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [Example(str(row["run"]), read_thought(row["thought"]), KIND_OF[row["tool"]]) for row in rows]


def written_examples():
    by_tool = tomllib.loads(Path(__file__).with_name("examples.toml").read_text(encoding="utf-8"))
    return [Example(text, read_thought(text), KIND_OF[tool]) for tool, texts in by_tool.items() for text in texts]


def toole_requests(path):
    """The prepared tools, and each request with its tool's index."""
    data = json.loads(path.read_text(encoding="utf-8"))
    names = list(data["tools"])
    requests = [(read_thought(one["query"]), names.index(one["tool"])) for one in data["queries"]]
    return Ranking([Entry(*tool) for tool in data["tools"].items()]), requests


def fit_vague(ranking, requests):
    misled = defaultdict(set)
    for reading, truth in requests:
        for term, matches in ranking.descriptions.matches(reading):
            if truth not in matches:
                misled[term].add(truth)
    shares = {term: 1 / (1 + len(tools) / HALVING_TOOLS) for term, tools in sorted(misled.items()) if len(tools) > 1}
    return {term: round(max(share, LEAST_MATCH), 2) for term, share in shares.items()}


def fit_kinds(examples):
    sources = defaultdict(set)
    for example in examples:
        for feature in example.reading.features():
            sources[feature].add(example.source)
    # What only one run said is that run's subject, not a sign of a tool.
    rows = [
        (
            sorted(feature for feature in example.reading.features() if len(sources[feature]) > 1),
            {
                RANKING.entries[index].kind: score
                for index, score in RANKING.catalog_scores(example.reading, {}).items()
            },
            example.kind,
        )
        for example in examples
    ]
    weights = defaultdict(lambda: defaultdict(float))
    effort = defaultdict(lambda: 0.1)
    shuffler = random.Random(0)
    for _ in range(EPOCHS):
        shuffler.shuffle(rows)
        for features, unfitted, truth in rows:
            for kind, error in _errors(weights, features, unfitted, truth):
                for feature in features:
                    gradient = error + SHRINKAGE * weights[feature][kind]
                    effort[feature, kind] += gradient**2
                    weights[feature][kind] -= RATE * gradient / math.sqrt(effort[feature, kind])
    kept = {
        feature: {kind: round(weight, 2) for kind, weight in sorted(by_kind.items()) if abs(weight) >= SMALLEST_WEIGHT}
        for feature, by_kind in sorted(weights.items())
    }
    return {feature: by_kind for feature, by_kind in kept.items() if by_kind}


def _errors(weights, features, unfitted, truth):
    scores = {NO_TOOL: 0, **unfitted}
    for feature in features:
        for kind, weight in weights[feature].items():
            scores[kind] += weight
    total = sum(map(math.exp, scores.values()))
    errors = ((kind, math.exp(score) / total - (kind == truth)) for kind, score in scores.items())
    return [(kind, error) for kind, error in errors if abs(error) > 0.01]


def _as_lines(weights):
    entries = (f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in weights.items())
    return "{\n" + ",\n".join(entries) + "\n}"


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    kinds = _as_lines(fit_kinds(recorded_examples(folder / "thought-tool.jsonl") + written_examples()))
    vague = _as_lines(fit_vague(*toole_requests(folder / "toole.json")))
    text = f'{{"credit": {json.dumps(CREDIT)},\n"kinds": {kinds},\n"vague": {vague}}}\n'
    WEIGHTS_FILE.write_text(text, encoding="utf-8")
