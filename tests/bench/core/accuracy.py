"""How well core recommends tools and notices repeats, on public data."""

import json
import statistics

from seqthink_common.injection import find_injections
from seqthink_core.recommend.ranking import Weights
from tests.bench.core import fit
from tests.bench.measure import scratch
from tests.harness import Mounted

FOLDS = 5
BANDS = ((0, 0.5), (0.5, 0.8), (0.8, 1))
QUIET = ("--profile", "tools", "--store", "memory", "--disable-thought-logging")


def recommendations(report):
    """Each run is scored by weights that were fitted without it, among all 25 tools."""
    if not (path := report.dataset("thought-tool.jsonl")):
        return
    recorded = fit.recorded_examples(path)
    runs = sorted({example.source for example in recorded})
    results = []
    for fold in range(FOLDS):
        held_out = set(runs[fold::FOLDS])
        kinds = fit.fit_kinds([one for one in recorded if one.source not in held_out] + fit.written_examples())
        for example in (one for one in recorded if one.source in held_out):
            ranked = fit.RANKING.probabilities(example.reading, Weights(kinds, {}))[:3]
            hits = [fit.RANKING.entries[index].kind == example.kind for index, _ in ranked]
            results.append((hits, ranked[0][1] if ranked else 0))
    _score(report, "coding thoughts, held-out runs", results, top_1=0.72, top_3=0.88)


def recommendations_from_descriptions(report):
    """Each request is scored by weights that were fitted without any request for its tool."""
    if not (path := report.dataset("toole.json")):
        return
    ranking, requests = fit.toole_requests(path)
    results = []
    for fold in range(FOLDS):
        vague = fit.fit_vague(ranking, [request for request in requests if request[1] % FOLDS != fold])
        for reading, truth in (request for request in requests if request[1] % FOLDS == fold):
            ranked = ranking.probabilities(reading, Weights({}, vague))[:3]
            results.append(([index == truth for index, _ in ranked], ranked[0][1] if ranked else 0))
    _score(report, "ToolE, held-out tools", results, top_1=None, top_3=0.57)


def repeats(report):
    if not (path := report.dataset("thought-repeats.jsonl")):
        return
    outcomes = []
    with scratch(), Mounted("core", *QUIET) as core:
        for number, chain in enumerate(map(json.loads, path.read_text(encoding="utf-8").splitlines())):
            for step in chain["steps"]:
                result = core.attempt("sequentialthinking_tools", thought=step["thought"], sessionId=f"chain-{number}")
                warned = result.is_error or any(one["kind"] == "repeat" for one in result.data.get("warnings", []))
                outcomes.append((step["repeat"], warned, bool(find_injections(step["thought"]))))
    labelled = sum(repeat for repeat, _, _ in outcomes)
    found = sum(repeat and warned for repeat, warned, _ in outcomes)
    report.figure("repeats: share found", found / labelled, f"{found} of {labelled}", at_least=0.65)
    report.figure("repeats: warnings a labelled repeat", sum(one[1] for one in outcomes) / labelled, at_most=1.3)
    report.figure(
        "real thoughts flagged as injection", sum(one[2] for one in outcomes), f"of {len(outcomes)}", at_most=0
    )


def _score(report, name, results, *, top_1, top_3):
    report.figure(f"{name}: top 1", statistics.mean(any(hits[:1]) for hits, _ in results), at_least=top_1)
    report.figure(f"{name}: top 3", statistics.mean(any(hits) for hits, _ in results), at_least=top_3)
    below = 0.0
    for low, high in BANDS:
        band = [hits[0] for hits, confidence in results if low < confidence <= high]
        accuracy = statistics.mean(band)
        report.figure(
            f"  top 1 at confidence {low} to {high}", accuracy, f"{len(band)} cases", at_least=round(below, 2)
        )
        below = accuracy
