"""Names in installed libraries, against `inspect` and the TypeScript compiler."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.bench.measure import DOWNLOADS, scratch, seconds
from tests.harness import Wire, command_of

_HERE = Path(__file__).parent
PYPI = """sqlalchemy==2.1.10 requests==2.34.2 flask==3.1.3 pydantic==2.14.4 pyyaml==6.0.5
    numpy==2.4.6 pandas==3.1.2 httpx==0.29.0 rich==15.0.0 fastapi==0.170.4"""
NPM = """express@5.3.0 axios@1.23.0 zod@4.6.7 lodash@4.18.1 @aws-sdk/client-s3@3.1194.0
    rxjs@7.8.2 react@19.3.1 @nestjs/common@12.7.2 date-fns@4.4.0 mongoose@9.14.1"""
_NPM_TYPES = "@types/express@5.0.6 @types/lodash@4.17.28 @types/react@19.3.4 typescript@5.9.3"
_MODULES = {"pyyaml": "yaml", "rich": "rich.console"}


def _project():
    """A project that has all the packages installed, and imports none of them."""
    folder = DOWNLOADS / "libraries"
    if not (folder / "index.ts").exists():
        folder.mkdir(parents=True, exist_ok=True)
        uv = shutil.which("uv") or DOWNLOADS.parent / ".tools" / "bin" / "uv"
        subprocess.run(
            [uv, "venv", "--quiet", "--allow-existing", "--python", sys.executable, folder / ".venv"], check=True
        )
        subprocess.run(
            [uv, "pip", "install", "--quiet", "--python", folder / ".venv", *PYPI.split()],
            check=True,
        )
        options = ["--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", "--silent"]
        subprocess.run(["npm", "install", *options, *NPM.split(), *_NPM_TYPES.split()], check=True)
        for name in ("main.py", "index.ts"):
            (folder / name).write_text("", encoding="utf-8")
    return folder.resolve()


def _python_of(folder):
    return shutil.which("python", path=folder / ".venv" / ("Scripts" if sys.platform == "win32" else "bin"))


def python_truth(folder, requirements):
    names = [requirement.partition("==")[0] for requirement in requirements.split()]
    modules = [_MODULES.get(name, name) for name in names]
    return _rows([_python_of(folder), "-P", _HERE / "libraries_truth.py", *modules])


def npm_truth(folder, requirements):
    names = [requirement.rpartition("@")[0] for requirement in requirements.split()]
    return _rows(["node", _HERE / "libraries_truth.cjs", folder / "node_modules" / "typescript", folder, *names])


def _rows(command):
    by_package = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return [row for rows in by_package.values() for row in rows]


def outcome(server, folder, row):
    """True if the first definition is the right one, False if it is another, and None if there is none."""
    definitions = server.call("find_symbol", name=row["name"]).data.get("definitions")
    if not definitions:
        return None
    file, line = (folder / definitions[0]["file"]).resolve(), definitions[0]["line"]
    return any(Path(path).resolve() == file and first <= line <= last for path, first, last in row["places"])


def library_names(report):
    folder = _project()
    with scratch(), Wire(command_of("codegraph", "--root", folder)) as server:
        for registry, rows in (("PyPI", python_truth(folder, PYPI)), ("npm", npm_truth(folder, NPM))):
            outcomes = [outcome(server, folder, row) for row in rows]
            right, wrong, total = outcomes.count(True), outcomes.count(False), len(outcomes)
            report.figure(f"{registry} names: right definition", right / total, f"{right} of {total}", at_least=0.95)
            report.figure(f"{registry} names: wrong definition", wrong / total, f"{wrong} of {total}", at_most=0.01)


def library_first_lookup(report):
    folder = _project()
    cases = {
        "sqlalchemy.orm.Session.execute": [_python_of(folder), "-c", "import sqlalchemy.orm"],
        "@aws-sdk/client-s3.S3Client.send": ["node", "-e", "require('@aws-sdk/client-s3')"],
        "@aws-sdk/client-s3.PutObjectRequest.Bucket": ["node", "-e", "require('@aws-sdk/client-s3')"],
    }
    for name, importing in cases.items():
        allowed = max(2, seconds(lambda importing=importing: subprocess.run(importing, cwd=folder, check=True)))
        with scratch(), Wire(command_of("codegraph", "--root", folder)) as server:
            taken = seconds(lambda name=name, server=server: server.call("find_symbol", name=name).data["definitions"])
        report.figure(
            f"first lookup of {name.rpartition('/')[2]}, over its allowance",
            taken / allowed,
            f"{taken:.2f} s",
            at_most=1,
        )
