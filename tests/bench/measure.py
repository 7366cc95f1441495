"""What the benchmarks share: their options, their peers from npm, and how they time and report."""

import argparse
import contextlib
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from unittest import mock

DOWNLOADS = Path(__file__).resolve().parents[2] / ".bench"
"""Peers and corpora are fetched here once."""


def npm_install(*packages):
    """The `node_modules` folder that holds these packages, each given as `name@version`."""
    folder = DOWNLOADS / "npm" / "+".join(packages).replace("/", "-")
    if not (folder / "package-lock.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        options = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--silent"]
        subprocess.run(["npm", "install", *options, *packages], check=True)
    return folder / "node_modules"


@contextlib.contextmanager
def scratch():
    """An empty project folder on a real disk, with our state kept beside it."""
    with tempfile.TemporaryDirectory() as name, mock.patch.dict(os.environ, SEQTHINK_HOME=f"{name}/state"):
        (project := Path(name).resolve() / "project").mkdir()
        yield project


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def alternating(rounds, *contenders):
    """Each contender's median time. They take turns, so that a busy moment costs them all alike."""
    times = [[seconds(contender) for contender in contenders] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


class Report:
    def __init__(self, data):
        self.data = data
        """The folder of public data sets, or None when none was given."""
        self.missed = []

    def figure(self, name, value, detail="", *, at_most=None, at_least=None):
        met = (at_most is None or value <= at_most) and (at_least is None or value >= at_least)
        target = " ".join(f"{sign} {bound}" for sign, bound in ((">=", at_least), ("<=", at_most)) if bound is not None)
        verdict = ("ok" if met else "MISSED") if target else ""
        print(f"{name:<62}{value:>10.4g}  {target:<10}{verdict:<8}{detail}", flush=True)
        if not met:
            self.missed.append(name)

    def dataset(self, name):
        """The path of a data set, or None, with a line that says what is skipped."""
        if self.data and (self.data / name).exists():
            return self.data / name
        print(f"skipped: needs {name} in the folder given as DATA", flush=True)
        return None


def run(*benchmarks):
    """The `main` of a benchmark module. Each benchmark takes the report; a missed target makes the status 1."""
    by_name = {benchmark.__name__: benchmark for benchmark in benchmarks}
    parser = argparse.ArgumentParser()
    parser.add_argument("--data", type=Path, help="the folder of public data sets")
    parser.add_argument("--only", action="append", choices=by_name)
    options = parser.parse_args()
    report = Report(options.data)
    for name in options.only or by_name:
        by_name[name](report)
    raise SystemExit(bool(report.missed))
