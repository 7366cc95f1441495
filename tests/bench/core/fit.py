"""Fits the word weights of the tool recommender: `python -m tests.bench.core.fit DATA/thought-tool.jsonl`.

It is a multinomial logistic regression on top of the catalogue's own scores, trained with AdaGrad.
"""

import json
import math
import random
import sys
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from seqthink_core.recommend.catalog import BUILT_IN, DEFAULT, load_catalogs
from seqthink_core.recommend.features import Reading, read_thought
from seqthink_core.recommend.ranking import NO_TOOL, WEIGHTS_FILE, Ranking

CREDIT = (
    "Fitted by tests/bench/core/fit.py on model-written examples and on thoughts from sola-st/llm-agents-study "
    "(MIT, copyright 2025 Islem Bouzenia)."
)
EPOCHS = 20
RATE = 0.25
SHRINKAGE = 0.01
SMALLEST_WEIGHT = 0.03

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


def fit(examples):
    sources = defaultdict(set)
    for example in examples:
        for feature in example.reading.features():
            sources[feature].add(example.source)
    # What only one run said is that run's subject, not a sign of a tool.
    rows = [
        (
            sorted(feature for feature in example.reading.features() if len(sources[feature]) > 1),
            {RANKING.entries[index].kind: score for index, score in RANKING.unfitted_scores(example.reading).items()},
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


if __name__ == "__main__":
    fitted = fit(recorded_examples(Path(sys.argv[1])) + written_examples())
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value, separators=',:')}" for key, value in fitted.items())
    WEIGHTS_FILE.write_text(f'{{"credit": {json.dumps(CREDIT)}, "weights": {{\n{lines}\n}}}}\n', encoding="utf-8")
