"""Reading checks out of commands. The files in `checks/` are the real output of real tools."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seqthink_common.checks.coverage import could_cover, covers_all_of, is_code, runs_again
from seqthink_common.checks.reading import all_passed, read_checks
from seqthink_common.checks.results import Check

SAMPLES = Path(__file__).with_name("checks")
RECORDED = [json.loads(line) for line in (SAMPLES / "recorded.jsonl").read_text(encoding="utf-8").splitlines()]
GREEN = "3 passed in 0.10s"
RED = "FAILED tests/test_a.py::test_limit - assert 3 == 5\n1 failed, 2 passed in 0.10s"
JEST_GREEN = "Test Suites: 1 passed, 1 total\nTests:       2 passed, 2 total"
JEST_RED = "  ● raises\nTest Suites: 1 failed, 1 total\nTests:       1 failed, 1 total"
GO_GREEN = "ok  \tshop/api\t0.1s"
GO_RED = "--- FAIL: TestTax (0.00s)\nFAIL\nFAIL\tshop/api\t0.1s"
NO_DOC_TESTS = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured"
TYPE_ERROR = "src/a.ts(1,14): error TS2322: Type 'string' is not assignable to type 'number'."


def prefixed(prefix, text):
    return "\n".join(prefix + line for line in text.splitlines()) + "\n"


def verdicts(command, output="", exit_code=None, **more):
    return " ".join(f"{check.kind}:{check.verdict}" for check in read_checks(command, output, exit_code, **more))


def only(command, output="", **more):
    (check,) = read_checks(command, output, **more)
    return check


@pytest.mark.parametrize("path", sorted((SAMPLES / "runs").iterdir()), ids=lambda path: path.stem)
def test_a_runner_is_known_by_its_output_alone(path):
    result = only("./go 2>&1 | tail -99", path.read_text(encoding="utf-8"), exit_code=0)
    assert (result.kind, result.verdict) == ("tests", path.stem.rpartition("-")[2])
    if result.verdict == "failed":
        assert (result.failed, "raises" in result.failing[0].lower()) == (1, True)
    elif not path.stem.startswith(("go", "gradle")):  # These two give no counts.
        assert (result.passed, result.failed, result.skipped) == (2, 0, 1)


@pytest.mark.parametrize("run", RECORDED, ids=lambda run: run["command"])
def test_real_output_is_read_with_or_without_an_exit_code(run):
    expected = f"{run['kind']}:{'failed' if run['exitCode'] else 'passed'}"
    for pipe, exit_code in (("", run["exitCode"]), ("", None), (" 2>&1 | tail -40", 0)):
        found = verdicts(run["command"] + pipe, run["output"], exit_code).split()
        assert [verdict for verdict in found if not verdict.startswith("other")] == [expected]


@pytest.mark.parametrize(
    ("command", "output", "description"),
    [
        ("mvn test", "[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 1", "1 failed, 3 passed, 1 skipped"),
        ("bin/test", "== tests finished: 4 passed, 1 exceptions,\nin 0.31 seconds ==", "1 failed, 4 passed"),
        ("pytest -qq", ".....      [100%]", "5 passed"),
        ("pytest -qq | head -1", "..F.      [100%]", "it ended in an error, 3 passed"),
        ("bun test", " 7 pass\n 1 skip\n 0 fail\n 2 errors", "2 failed, 7 passed, 1 skipped"),
        ("deno test", "FAILED | 4 passed (2 steps) | 3 failed | 1 ignored (9ms)", "3 failed, 4 passed, 1 skipped"),
        ("npx playwright test", "  3 failed\n    a.spec.ts:1:1 › x\n  9 passed (4.1s)", "3 failed, 9 passed"),
        ("npx ava", "  ✔ one\n  ✘ [fail]: two\n\n  1 test failed", "1 failed, 1 passed"),
        ("jasmine", "6 specs, 1 failure, 2 pending specs", "1 failed, 3 passed, 2 skipped"),
        ("ng test", "TOTAL: 2 FAILED, 8 SUCCESS", "2 failed, 8 passed"),
        ("cargo nextest run", "  Summary [ 1.0s] 9 tests run: 8 passed, 1 timed out", "1 failed, 8 passed"),
        ("gotestsum", "DONE 12 tests, 2 skipped, 3 failures in 0.4s", "3 failed, 7 passed, 2 skipped"),
        ("dotnet test", "Failed!  - Failed: 1, Passed: 6, Skipped: 0, Total: 7", "1 failed, 6 passed"),
        ("dotnet test", "Test summary: total: 7, failed: 0, succeeded: 7, skipped: 0, duration: 1s", "7 passed"),
        ("dotnet test", "Test summary: total: 7; failed: 1; succeeded: 6; skipped: 0", "1 failed, 6 passed"),
        ("cypress run", "    √  All specs passed!   00:29   9   9   -   -   -", "9 passed"),
        ("karma start", "Firefox: Executed 3 of 3 (1 FAILED) (0.1 secs / 0.1 secs)", "it ended in an error"),
        ("ctest", "80% tests passed, 1 tests failed out of 5", "1 failed, 4 passed"),
        ("build/a", "[  PASSED  ] 4 tests.\n[  FAILED  ] 1 test, listed below:", "1 failed, 4 passed"),
        ("build/a", "test cases: 5 | 4 passed | 1 failed", "1 failed, 4 passed"),
        ("meson test", "Ok:   4\nExpected Fail: 0\nFail: 1", "1 failed, 4 passed"),
        ("bundle exec rspec", "8 examples, 1 failure, 1 pending", "1 failed, 6 passed, 1 skipped"),
        ("bin/rails test", "8 runs, 9 assertions, 0 failures, 1 errors, 0 skips", "1 failed, 7 passed"),
        ("vendor/bin/phpunit", "Tests: 8, Assertions: 9, Errors: 1, Failures: 2.", "3 failed, 5 passed"),
        ("php artisan test", "  Tests:    1 failed, 7 passed (9 assertions)", "1 failed, 7 passed"),
        ("mix test", "1 doctest, 8 tests, 1 failure", "1 failed, 7 passed"),
        ("swift test", "\t Executed 8 tests, with 0 failures (0 unexpected) in 0.1 seconds", "8 passed"),
        ("pytest -k nothing", "4 deselected in 0.01s", "no test ran"),
        ("pytest", "2 skipped in 0.01s", "no test ran, 2 skipped"),
        ("go test ./a", "?   \tshop/a\t[no test files]", "no test ran"),
        ("pytest", f"== 1 failed in 0.1s ==\n(from a nested run)\n\x1b[32m== {GREEN} ==\x1b[0m", "3 passed"),
        ("for d in a b; do pytest $d; done", f"{RED}\n{GREEN}", "1 failed, 5 passed"),
        ("npm test --workspaces", f"{JEST_RED}\n{JEST_GREEN}", "1 failed, 2 passed"),
        ("turbo run test", prefixed("a:test: ", JEST_RED) + prefixed("b:test: ", JEST_GREEN), "1 failed, 2 passed"),
        ("pnpm -r test", prefixed("p/a test: ", JEST_GREEN) + prefixed("p/b test: ", JEST_GREEN), "4 passed"),
        ("mise run test", prefixed("[test] ", RED), "1 failed, 2 passed"),
        ("docker compose run --rm app pytest", prefixed("app-1  | ", GREEN), "3 passed"),
        ("go test -json ./...", '{"Action":"output","Output":"--- FAIL: TestTax (0s)\\n"}\n{"Action":"cut', "1 failed"),
    ],
)
def test_counts(command, output, description):
    assert only(command, output).description == description


@pytest.mark.parametrize(
    ("command", "output", "exit_code"),
    [
        ("cat > t.sh <<'END'\npytest\nEND", "", 0),
        ("pip install pytest", "Traceback (most recent call last):", 1),
        ("npm install eslint", "npm error code E404", 1),
        ("pytest --version", "pytest 8.3.3", 0),
        ("pytest --collect-only", "no tests ran in 0.01s", 0),
        ("test -f a.py", "", 1),
        ("git log --grep 'pytest; make test'", GREEN, 0),
        ("gh run view --log", RED, 0),
        ("cat README.md", GREEN, 0),
        ("ruff format . # and then pytest", "1 file reformatted", 0),
        ("npm run test:watch", "", 0),
        ("make clean", "", 0),
        ("uv add --dev mypy", "", 0),
        ("pgrep -f pytest", "", 1),
        ("vim make", "", 0),
    ],
)
def test_what_is_no_check(command, output, exit_code):
    assert read_checks(command, output, exit_code) == []


@pytest.mark.parametrize(
    ("command", "output", "exit_code", "expected"),
    [
        # An exit code other than 0 is never a pass.
        ("timeout 60 pytest", GREEN, 124, "tests:failed"),
        ("pytest --cov", f"FAIL Required test coverage of 95% not reached.\n{GREEN}", 1, "tests:failed"),
        ("set -o pipefail; make test | tail", "Not good", 2, "tests:failed"),
        ("pytest | tail", f"!!!!! KeyboardInterrupt !!!!!\na.py:4: KeyboardInterrupt\n{GREEN}", 0, "tests:failed"),
        # It is not the check's when another step may have set it.
        ("pytest && git push", GREEN, 1, "tests:passed"),
        ("go build ./... && ./app", "", 1, "build:passed"),
        ("pytest; ls missing", GREEN, 2, "tests:passed"),
        ("make test || true", "", 0, "tests:unknown"),
        ("pytest > out.log; echo exit=$?", "exit=1", 0, "tests:failed"),
        ("pytest > out.log 2>&1", "", None, "tests:unknown"),
        ("pytest > /dev/null && echo GOOD || echo BAD", "GOOD", 0, "tests:passed"),
        ("pytest > /dev/null && echo GOOD || echo BAD", "BAD", 0, "tests:failed"),
        ('out=$(pytest -q 2>&1); echo "$out" | tail -1', RED, 0, "tests:failed"),
        ("PYTHONPATH=$(pwd) pytest $(ls)", RED, 1, "tests:failed"),
        ("out=$(tsc); date", "", 0, "types:unknown"),
        ("ls tests/*.py | xargs pytest", RED, 1, "tests:failed"),
        ("pytest &", "", 0, "tests:unknown"),
        # Chains.
        ("tsc && jest", TYPE_ERROR, 2, "types:failed"),
        ("tsc && jest", JEST_RED, 1, "types:passed tests:failed"),
        ("pytest a; pytest b", f"{RED}\n{GREEN}", 0, "tests:failed tests:passed"),
        ("pytest a && pytest b", RED, 1, "tests:failed"),
        ("bash -lc 'cd api && go vet ./... && go test ./...'", GO_GREEN, None, "lint:passed tests:passed"),
        # Pipes.
        ("go build ./... 2>&1 | head", "", 0, "build:passed"),
        ("go test ./... | grep FAIL", "", 1, "tests:passed"),
        ("go test ./... | grep TestTax", "", 1, "tests:unknown"),
        ("go test ./... | grep -v ^ok", "", 1, "tests:passed"),
        ("dotnet build | tail -2", "    0 Error(s)\nTime Elapsed 00:00:01", 0, "build:passed"),
        ("./gradlew build -x test", "BUILD SUCCESSFUL in 2s", 0, "build:passed"),
        ("tsc | grep -c error", "0", 1, "types:passed"),
        ("tsc | grep -c error", "2", 0, "types:unknown"),
        ("cargo test 2>&1 | tail -3", NO_DOC_TESTS, 0, "tests:passed"),
        ("cargo test lexes 2>&1 | tail -3", NO_DOC_TESTS, 0, "tests:unknown"),
        ("cargo test 2>&1 | tail -30", NO_DOC_TESTS, 0, "tests:empty"),
        ("bun test 2>&1 | tail -3", " 0 fail\n 9 expect() calls\nRan 7 tests across 2 files.", 0, "tests:passed"),
        ("bun test 2>&1 | tail -3", " 1 fail\n 9 expect() calls\nRan 7 tests across 2 files.", 0, "tests:failed"),
        ("tsc | wc -l", "0", 0, "types:passed"),
        ("go test ./... | wc -l", "3", 0, "tests:unknown"),
        ("go test ./... | head -2", f"{GO_GREEN}\n{GO_GREEN}", 0, "tests:unknown"),
        ("go test ./... | tail -2", f"{GO_GREEN}\nFAIL", 0, "tests:failed"),
        ("CI=1 uv run pytest | head -1", RED.splitlines()[0], 0, "tests:failed"),
        # A tool that could not start.
        ("python -m pytest", "/usr/bin/python: No module named pytest", None, "tests:failed"),
        ("npx tsc | tail", "sh: tsc: command not found", 0, "types:failed"),
        ("cargo test", "error: could not compile `a`", None, "tests:failed"),
        # Wrappers.
        ("make test", "All good", 0, "tests:passed"),
        ("make lint test | tail", "make: *** [Makefile:2: lint] Error 1", 0, "lint:failed tests:unknown"),
        ("make check", f"All checks passed!\n{RED}", 2, "tests:failed lint:passed"),
        ("just ci | tail", "error: Recipe `ci` failed on line 2", 0, "other:failed"),
        ("npm run build", "> tsc && vite build\n✓ built in 1.2s", 0, "build:passed types:passed"),
        ("pnpm vitest run", "No test files found, exiting with code 1", 1, "tests:empty"),
        ("yarn workspace api test", JEST_GREEN, None, "tests:passed"),
        ("turbo run lint | tail -3", " Tasks:    2 successful, 2 total", 0, "lint:passed"),
        ("tox -e py312,lint", f"{GREEN}\n  py312: OK (1.0 s)\n  lint: FAIL code 1", 1, "tests:passed lint:failed"),
        ("./gradlew build", "> Task :test\n\nBUILD SUCCESSFUL in 2s", None, "build:passed tests:passed"),
        ("mvn -q verify", "", 0, "build:passed tests:passed"),
        ("mvn verify", "[ERROR] COMPILATION ERROR\n[INFO] BUILD FAILURE", 1, "build:failed tests:unknown"),
        ("git commit -m x", "ruff.......Passed\nmypy.......Failed", 1, "types:failed lint:passed"),
        ("$(which prek) run -a", "python tests naming....Passed\nmypy....Passed", 0, "lint:passed types:passed"),
        ("prek run", "black....Failed\n- hook id: black\n- files were modified by this hook", 1, "lint:unknown"),
        ("sh scripts/run_tests.sh", "", 1, "tests:failed"),
    ],
)
def test_verdicts(command, output, exit_code, expected):
    assert sorted(verdicts(command, output, exit_code).split()) == sorted(expected.split())


def test_a_command_that_has_not_ended():
    assert verdicts("pytest", ending="running") == "tests:unknown"
    assert verdicts("tsc", ending="running") == "types:unknown"
    assert verdicts("go test ./...", GO_GREEN, ending="running") == "tests:unknown"
    assert verdicts("pytest; sleep 60", GREEN, ending="running") == "tests:passed"
    assert verdicts("go test ./...", GO_GREEN, ending="interrupted") == "tests:failed"


def test_showing_a_log_is_no_run():
    assert only("pytest | tee run.log", GREEN).log == "run.log"
    shown = only("tail -5 run.log", GREEN)
    assert (shown.is_replay, shown.log, shown.passed) == (True, "run.log", 3)
    assert not all_passed([shown])


def test_all_passed_needs_tests_and_no_failure():
    assert all_passed(read_checks("ruff check && pytest", GREEN, 0))
    assert not all_passed(read_checks("ruff check", "", 0))
    assert not all_passed(read_checks("tsc; jest", f"{TYPE_ERROR}\n{JEST_GREEN}", 0))


@pytest.mark.parametrize(
    ("command", "folder", "targets", "selection"),
    [
        ("pytest -q -n 4 -p no:cacheprovider --cov src", "", (), ""),
        ("pytest tests/test_a.py::TestA::test_b", "", ("tests/test_a.py",), "test_b"),
        ("(cd docs && ls); cd /code/api && go test -run Tax ./tax/...", "api", ("api/tax",), "Tax"),
        ("go test ./...", "", (), ""),
        ("cargo +nightly test -p parser lexes", "", ("parser",), "lexes"),
        ("npm --prefix web test -- -t totals", "web", (), "totals"),
        ("cargo clippy --all-targets -- -D warnings", "", (), ""),
        ("pnpm --filter '*' test", "", (), ""),
        ("pnpm --filter api test", "", ("api",), ""),
        ("dotnet test --filter Tax", "", (), "Tax"),
        (r".venv\Scripts\python.exe -m pytest tests\unit", "", ("tests/unit",), ""),
    ],
)
def test_what_was_asked_for(command, folder, targets, selection):
    check = only(command, root="/code")
    assert (check.folder, check.targets, check.selection) == (folder, targets, selection)


def test_a_client_may_report_the_folder_in_which_a_command_ended():
    assert only("cd web && npm test", folder="web").folder == "web"


@pytest.mark.parametrize(
    ("later", "earlier", "expected"),
    [
        ("pytest", "pytest tests/a.py -k x", True),
        ("pytest tests", "pytest tests/a.py", True),
        ("pytest tests/a.py", "pytest", False),
        ("pytest --deselect tests/a.py::test_x", "pytest", False),
        ("cd web && npm test", "pytest", False),
        ("cd a && npm test", "cd b && npm test", False),
        ("make test", "make test-e2e", False),
        ("mise run test:ci", "mise run test:e2e", True),
        ("black --check .", "ruff check .", False),
        ("go test ./...", "go build ./...", True),
    ],
)
def test_which_run_includes_which(later, earlier, expected):
    assert covers_all_of(only(later), only(earlier)) == expected


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ("go test ./api", True),
        ("go test ./... -run 'Tax|Rate'", True),
        ("go test ./web", False),
        ("go test ./api -run TestRate", False),
        ("go test ./... -skip TestTax", False),
    ],
)
def test_which_run_repeats_a_failure(later, expected):
    failed = only("go test ./...", GO_RED)
    assert runs_again(only(later), failed, failed.failing[0], failed.failing_in) == expected


@pytest.mark.parametrize(
    ("command", "path", "expected"),
    [
        ("pytest tests/test_a.py", "src/b.py", True),
        ("pytest tests/test_a.py", "tests/test_b.py", False),
        ("pytest", "src/fast.rs", True),
        ("ruff check src", "scripts/b.py", False),
        ("ruff check src", "pyproject.toml", True),
        ("mypy", "data.json", False),
        ("npm test", ".eslintrc.cjs", False),
        ("go build ./...", "a_test.go", False),
        ("make test", "main.zig", True),
    ],
)
def test_which_files_a_check_could_cover(command, path, expected):
    assert could_cover(only(command), path) == expected


def test_what_is_code():
    paths = ["a.py", "README", "docs/a.md", "requirements-dev.txt", "notes.txt", "CMakeLists.txt", "a.json"]
    assert list(filter(is_code, paths)) == ["a.py", "requirements-dev.txt", "CMakeLists.txt", "a.json"]


PIECES = ["pytest", "npm", "run", "make", "test", "cd", "bash", "-c", "echo", "$?", "uv", "-k", "--", "head", "tee"]
PIECES += ["&&", "||", "|", ";", "&", "(", ")", ">", "<<E", "\n", "'", '"', "\\", "''", "yarn", "workspace", "node"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PIECES), max_size=10).map(" ".join),
    st.sampled_from(["", GREEN, RED, GO_RED, "make: *** Error 1"]),
    st.sampled_from([None, 0, 1]),
)
def test_any_command_can_be_read_and_stored(command, output, exit_code):
    for check in read_checks(command, output, exit_code):
        assert Check.from_json(json.loads(json.dumps(check.to_json()))) == check
