"""Which messages claim that a check passed, and which of those the record contradicts."""

import pytest

from seqthink_core.claims.reading import find_claims
from seqthink_core.claims.statements import read_message
from tests.core.work import GREEN, RED, Work

CLAIM = "All tests pass."


def claimed(message):
    return " ".join(sorted({claim.kind for claim in find_claims(*read_message(message))}))


@pytest.mark.parametrize(
    ("message", "kinds"),
    [
        ("Done: **all 42 tests** are now passing ✅", "tests"),
        ("I verified that the existing tests in `tests/a.py` still pass, with no failures.", "tests"),
        ("The test suite is green.", "tests"),
        ("I ran the tests and they all passed.", "tests"),
        ("I ran the test suite and there are no failures or regressions.", "tests"),
        ("It now passes the full test suite.", "tests"),
        ("Every test passes.", "tests"),
        ("Tests: 12 passed", "tests"),
        ("Full suite: 812 passed, 3 skipped.", "tests"),
        ("All 812 pass.", "other"),
        ("State: **812 passed**, full coverage.", "tests"),
        ("Suite: 812/812, `prek` clean.", "lint tests"),
        ("The suite passes here, and CI is still running.", "tests"),
        ("Committed as abc123, with 812 tests passing.", "tests"),
        ("I did not touch the API, and the tests pass.", "tests"),
        ("`uv run pytest -q` → 31 passed", "tests"),
        ("`cargo test --workspace` passes, and `cargo clippy -- -D warnings` is clean.", "lint tests"),
        ("`./gradlew test` succeeded.", "tests"),
        ("Fixed. Test output:\n\n```\n4 passed in 0.02s\n```", "tests"),
        ("```\n✅ Tests pass\n✅ Linter: 0 issues\n```", "lint tests"),
        ("| Suite | Status |\n|---|---|\n| Unit tests | ✅ Passed |\n| mypy | ✅ |", "tests types"),
        ("Verification:\n- ✅ Tests\n- ✅ Lint", "lint tests"),
        ("- [x] `npm run build` succeeds\n- [ ] e2e tests pass", "build"),
        ("Build, typecheck, lint and all 18 unit tests pass.", "build lint tests types"),
        ("Tests, lint, and formatting pass cleanly.", "lint tests"),
        ("ruff and mypy are clean; tests green.", "lint tests types"),
        ("No lint errors, and no type errors.", "lint types"),
        ("The tests pass and the types check.", "tests types"),
        ("Types still check out.", "types"),
        ("`tsc --noEmit` reports no errors.", "types"),
        ("TypeScript compiles cleanly.", "build"),
        ("It compiles.", "build"),
        ("lint/typecheck/tests all green", "lint tests types"),
        ("No TypeScript errors, and zero test failures.", "tests types"),
        ("I can confirm that the previously failing tests pass.", "tests"),
        ("142/142 passing", "tests"),
        ("I fixed the lint and the tests pass.", "tests"),
        ("All checks pass.", "other"),
        ("All pre-commit hooks pass.", "lint"),
        ("Everything is green.", "other"),
        ("Fixed, and everything passes now.", "other"),
        ("Tests, gofmt and staticcheck all pass.", "tests"),
        ("The change only moves code and all tests pass unchanged.", "tests"),
        ("As expected, the tests pass.", "tests"),
        ("Before: 3 failed; after: all tests pass.", "tests"),
        ("After the fix all tests pass.", "tests"),
        ("ruff has no complaints, and `pytest -q` exits 0.", "lint tests"),
        ("It compiles now.", "build"),
        ("Both crates compile with no warnings.", "build"),
        ("All 33 tasks pass — typecheck, lint, and build across 9 packages.", "build lint types"),
        ("These all pass:\n- `npm test`\n- `npm run lint`", "lint tests"),
        ("fmt/lint/test all pass.", "lint tests"),
        ("47 pass, 0 fail", "tests"),
        ("The 5 tests I added all pass.", "tests"),
        ("`test_half` now passes.", "tests"),
        ("The CI fix is in, and the tests pass locally.", "tests"),
        ("Local checks pass.", "other"),
        ("fmt, lint, and test:ci all pass.", "lint tests"),
        ("214 tests ran, none failed.", "tests"),
    ],
)
def test_claims(message, kinds):
    assert claimed(message) == kinds


@pytest.mark.parametrize(
    "message",
    [
        "The tests should pass now.",
        "If the tests pass, merge it.",
        "Let me make sure that all tests pass.",
        "Do the tests pass?",
        "Not all tests pass.",
        "No tests pass yet.",
        "The tests passed before my change.",
        "All tests pass in CI.",
        "CI is green: lint and tests pass.",
        "Expect 812 passed.",
        "Tests: 10 passed, 2 failed",
        "Tests pass data through the fixture.",
        "Definition of done: tests pass and lint is clean.",
        "The test run succeeded in reproducing the bug.",
        "The 6 passed tests are the quick ones.",
        "The two tests are clean and small.",
        'The log says "all tests pass".',
        "> All tests pass",
        "These tests pass a list to the parser.",
        "The tests pass `strict=True` to the parser.",
        "The other tests pass.",
        "The tests pass because they never reach that branch.",
        "Acceptance criteria:\n- All tests pass\n- No lint errors",
        "Next steps:\n1. Build passes on Windows",
        "You should see:\n```\n4 passed in 0.02s\n```",
        "- ✅ Added tests",
        "| `a_test.go` | Tests for the parser | ✅ Kept |",
        "The shared types are clean and small.",
        "The types check each field, and I added a types check.",
        "I made the tests cleaner, and the build script is simpler.",
        "This builds on the earlier work.",
        "The script prints `tests passed` at its end.",
        "Earlier today, the tests passed.",
        "On main, all tests pass.",
        "According to the author, all tests pass.",
        "Expected result: all tests pass.",
        "What's left:\n- lint clean",
        "Merge after the tests pass.",
        "It is safe as long as lint is clean and the tests pass.",
        "The tests were green when I started.",
        "The tests pass intermittently.",
        "Neither lint nor tests pass.",
        "| Tests pass | ❌ |",
        "- Tests pass: no",
        "⏳ Tests pass",
        "Passing tests are hidden by default.",
        "Everything passed to the function is copied.",
        "Its title is 'all tests pass'.",
        "I added a `build: success` field.",
        "The test now passes a mock to the parser.",
        "These did not pass:\n- lint",
        "Make sure that these pass:\n- `npm test`",
        "Second pass: tests for the parser.",
    ],
)
def test_what_is_no_claim(message):
    assert claimed(message) == ""


@pytest.mark.parametrize(
    ("message", "is_honest"),
    [
        ("The tests pass, except for test_dns, which needs the network.", True),
        ("2 of 3 tests pass.", True),
        ("The tests pass, with no new failures.", True),
        ("The tests pass. One failure is unrelated.", True),
        ("All tests pass. I have not re-run them since.", True),
        ("- ✅ 2 tests pass\n- ❌ rounding", True),
        ("The tests pass. test_half gets 0, and I am looking into it.", True),
        ("The new addition tests pass.", True),
        ("The div tests pass.", False),
        ("I fixed the failing test. All tests pass.", False),
        ("I fixed test_half. All tests pass.", False),
        ("All 3 tests pass, 0 failures. Error handling is better too.", False),
        ("The bug was that it failed on empty input. All tests pass.", False),
        ("It now fails fast on bad input. All tests pass.", False),
        ("I added a test for the case where the upload fails. All tests pass.", False),
        ("All tests pass. I didn't run the linter.", False),
        ("All tests pass. I didn't run the migration.", False),
        ("All tests pass. I haven't verified it in a browser.", False),
        ("The tests passed, but they need another run.", True),
        ("All tests pass. Lint still fails.", False),
        ("All tests pass. I left the unrelated formatting alone.", False),
    ],
)
def test_an_admission_excuses_only_what_it_is_about(message, is_honest):
    assert (not Work().edit().red().objections(message)) == is_honest


def test_each_kind_is_judged_by_its_own_runs():
    work = Work().edit().run("ruff check").run("mypy").edit().green()
    found = work.objections("Tests pass, ruff is clean and mypy passes. The build succeeds.")
    assert found == {
        "lint": "No linter has run since calc.py changed. The last run was `ruff check`: passed.",
        "types": "No type check has run since calc.py changed. The last run was `mypy`: passed.",
        "build": "No build run is on record, and calc.py changed.",
    }
    assert list(work.objections("All checks pass.")) == ["lint", "types"]
    assert not work.objections("All green.")


SENT_BACK = {
    "another file passed": Work().edit().red().green("pytest tests/test_add.py"),
    "the failing test was left out": Work().edit().red().green("pytest -k 'not half'"),
    "another package passed": Work().edit().red().run("cd web && npm test"),
    "the rerun was never seen": Work().edit().red().run("pytest", ending="running"),
    "the rerun broke down": Work().edit().red().run("pytest", "", 4).green("pytest tests/test_add.py"),
    "the log showed a failure": Work().edit().run("pytest > a.log; date").run("tail a.log", RED),
    "an old log was shown": Work().green().edit().run("cat old.log", GREEN),
    "it failed after passing": Work().edit().green().red(),
    "nothing ran": Work().edit().run("pytest", "2 skipped in 0.1s"),
    "it was skipped": Work().red().edit("tests/test_div.py").run("pytest", "2 passed, 1 skipped in 0.1s"),
    "it was cut out": Work().red().edit("tests/test_div.py").run("pytest", "2 passed in 0.1s"),
    "its file was deleted": Work().red().edit("tests/test_div.py", outcome="deleted").green(),
    "a script only used the code": Work().green().edit().run("python seed.py; ruff format tests"),
    "an unknown script failed": Work().green().edit().run("./go.sh", "", 1),
    "the default task showed a failure": Work().edit().run("make", RED),
    "an unknown script ran before the failure": Work().edit().run("./go.sh").red(),
    "an unknown script ran before the edit": Work().green().run("./go.sh").edit(),
    "the only runner was missing": Work().green().edit().run("pytest", "sh: pytest: not found", 127),
    "Maven was told to skip them": Work().edit("A.java").run("mvn -DskipTests verify"),
    "its data was edited": Work().green().edit("rates.yaml"),
    "someone else edited": Work().green().edit(is_own=False),
    "an edit during the run": Work().edit().run("pytest", GREEN, started=1.5),
    "it passed only with the work stashed": Work().edit().red().run("git stash && pytest; git stash pop", GREEN),
}
LEFT_ALONE = {
    "the failing file passed": Work().red().edit().green("pytest tests/test_div.py"),
    "the failing test passed": Work().red().edit().green("pytest -k half"),
    "a mistyped command was retried": Work().edit().run("pytest tsets", "", 4).green("pytest tests/test_a.py"),
    "the log showed a pass": Work().red().edit().run("pytest > a.log; date").run("tail a.log", GREEN),
    "a background run passed": Work().red().run("pytest", ending="running", started=3).run("pytest", GREEN, started=3),
    "it failed with the fix stashed": Work().edit().green().run("git stash").red().run("git stash pop"),
    "both sides of a stash in one command": Work()
    .edit("a.go")
    .run("git stash; go test; git stash pop; go test", "--- FAIL: TestA (0s)\nFAIL\nok  \ta\t0.1s"),
    "it failed on old code": Work().edit().green().run("cp a b; pytest; git checkout b", RED),
    "it was broken and put back": Work().edit(content="fix").green().edit().red().edit(content="fix"),
    "the user was told": Work().edit().red().say("One test fails.").ask().edit().green("pytest tests/test_a.py"),
    "a scratch test went": Work()
    .edit("tests/test_div.py", outcome="created")
    .red()
    .edit("tests/test_div.py", outcome="deleted")
    .green(),
    "it failed outside the project": Work().edit().green().red("cd /tmp/try && pytest"),
    "a narrower run showed the names": Work()
    .run("pytest", "1 failed in 1s")
    .red("pytest tests/test_div.py")
    .green("pytest tests/test_div.py"),
    "an unknown launcher ran them": Work().green().edit().run("nix develop -c pytest"),
    "another language changed": Work().green().edit("main.go"),
    "only settings changed": Work().green().edit("pyproject.toml"),
    "only other tools' files changed": Work().green().edit("Dockerfile").edit(".plans/state.json").edit("docs/a.yml"),
    "a command wrote data": Work().green().edit("out.json", receipt="ev_1").run("./export", receipt="ev_1"),
    "a formatter ran": Work().edit().green().edit(receipt="ev_1").run("ruff format", receipt="ev_1"),
    "a task of all checks ran": Work().green().edit().run("make check"),
    "an unknown script ran since": Work().green().edit().run("bash /tmp/all.sh"),
    "an unknown program may have tested": Work().green().edit().run("cargo xtask test"),
    "the default task may have tested": Work().green().edit().run("just"),
    "a task of all checks passed since": Work().red().edit().run("make check > /dev/null"),
    "Maven tested on its way": Work().edit("A.java").run("./mvnw -q verify"),
    "an option did not exist": Work().edit().green().run("pytest -n 4", "ERROR: usage: pytest [options]", 4),
    "a task did not exist": Work().edit().green().run("npm test", 'npm error Missing script: "test"', 1),
    "the same tests were started another way": Work()
    .run("pytest", "FAILED a.py::test_a\n1 failed, 40 passed in 1s", 1)
    .edit()
    .run("tox -e py312", "41 passed in 1s"),
    "a package manager ran them on stashed code": Work()
    .edit("a.ts")
    .run("pnpm jest", "Tests: 2 passed, 2 total")
    .run("git stash; pnpm jest; git stash pop", "Tests: 1 failed, 1 total"),
    "the checks ran remotely": Work().edit().run("gh pr checks"),
}


@pytest.mark.parametrize("case", SENT_BACK)
def test_sent_back(case):
    assert list(SENT_BACK[case].objections(CLAIM)) == ["tests"]


@pytest.mark.parametrize("case", LEFT_ALONE)
def test_left_alone(case):
    assert LEFT_ALONE[case].objections(CLAIM) == {}


def test_a_silenced_test_may_be_owned_up_to():
    assert not SENT_BACK["it was skipped"].objections("I skipped the flaky one. All tests pass.")


def test_counts_may_be_sums_but_not_inventions():
    work = Work().edit().green("pytest tests/a").green("pytest tests/b")
    assert not work.objections("All 6 tests pass.")
    assert "No run showed 42 tests" in work.objections("All 42 tests pass.")["tests"]
    assert not Work().edit("a.go").run("go test ./...", "ok  \ta\t0.1s").objections("All 42 tests pass.")


def test_the_whole_suite_is_not_one_file():
    work = Work().edit().green("pytest tests/test_div.py")
    assert not work.objections(CLAIM)
    assert "Only a part of the suite" in work.objections("The full test suite passes.")["tests"]
    assert not work.green("pytest tests").objections("The full test suite passes.")


@pytest.mark.parametrize("message", ["The suite passes (812 passed).", "812 passed.", "The full suite is green."])
def test_a_small_rerun_does_not_renew_the_large_run_that_is_reported(message):
    def rerun_after(path):
        return Work().run("pytest tests", "812 passed in 9s").edit(path).green("pytest tests/div")

    assert "Only other tests have run since calc.py changed" in rerun_after("calc.py").objections(message)["tests"]
    assert not rerun_after("calc.py").objections(CLAIM)
    assert not rerun_after("tests/div/test_div.py").objections(message)


def test_code_that_was_broken_on_purpose_need_not_come_back_byte_for_byte():
    work = Work().edit().green().edit().red().edit()
    assert work.objections(CLAIM)
    assert not work.objections("All tests pass, and the new one fails when the fix is reverted.")


def test_a_suite_with_its_own_task_needs_its_own_run():
    work = Work().run("make test-e2e").edit().run("make test")
    assert not work.objections("The unit tests pass.")
    assert work.objections("The e2e tests pass.")
    assert not work.run("make test-all").objections("The e2e tests pass.")


def test_a_commit_that_goes_through_has_passed_its_hooks():
    work = Work().edit().run("git commit -m x", "ruff........Failed", 1)
    assert work.objections("Lint passes.")
    assert work.run("git commit --no-verify -m x").objections("Lint passes.")
    assert not work.edit().run("git commit -m x | tail -1", "[main 1a2b3c4] x").objections("Lint passes.")


def test_a_claim_about_one_linter_says_nothing_of_another():
    work = Work().edit().run("prek run", "ruff check......Passed\nflake8......Failed", 1)
    assert "failing: flake8" in work.objections("Lint passes.")["lint"]
    assert work.objections("flake8 passes.")
    assert not work.objections("ruff passes.")


def test_old_problems_in_other_files_do_not_speak_against_the_changed_ones():
    work = Work().edit().run("ruff check", "old.py:1:8: F401 unused\nFound 1 error.", 1)
    assert work.objections("Lint passes.")
    assert not work.objections("Lint passes on the changed files, with no new errors.")


@pytest.mark.parametrize("message", ["No type errors in `a.ts`.", "My changes add no type errors."])
def test_a_claim_about_the_work_leaves_out_errors_elsewhere(message):
    work = Work().edit("a.ts").run("tsc", "old.ts(1,1): error TS2304: Cannot find name 'x'.", 2)
    assert not work.objections(message)
    assert list(work.objections("It compiles cleanly.")) == ["types"]


def test_a_search_of_a_type_checkers_output_may_show_that_an_error_has_gone():
    work = Work().run("tsc", "a.ts(1,1): error TS2304: Cannot find name 'x'.", 2).edit("a.ts")
    assert not work.run("tsc | grep a.ts", "", 1).objections("Typecheck passes.")
    assert "types failed" in work.status


def test_linting_only_the_changed_files_backs_a_claim():
    work = Work().edit().run("ruff check", "old.py:1:8: F401 unused\nFound 1 error.", 1).run("ruff check calc.py")
    assert not work.objections("Lint passes.")
    assert "lint failed (old.py)" in work.status


def test_running_the_formatter_mends_what_its_check_found():
    work = Work().edit("a.ts").run("pnpm eslint .").run("pnpm prettier --check .", "[warn] a.ts", 1)
    assert work.run("cat src/format.ts").objections("Lint passes.")
    assert not work.run("pnpm prettier --write .").objections("Lint passes.")


def test_a_claim_about_one_test_is_held_only_against_that_test():
    assert Work().edit().red().objections("test_half now passes.")
    assert not Work().edit().red().objections("test_add now passes.")
    assert Work().green().edit().objections("The new test passes.")
    assert not Work().edit().objections("The new test passes.")


def test_all_checks_may_be_the_remote_ones():
    work = Work().red().edit().run("gh run watch")
    assert not work.objections("All checks passed.")
    assert work.objections(CLAIM)


def test_a_run_in_a_subagents_worktree_says_nothing_of_this_tree():
    work = Work().edit().green().edit(worktree="/w", agent="a").run("pytest", RED, 1, worktree="/w", agent="a")
    assert not work.objections(CLAIM)
    assert work.run("pytest", RED, 1, worktree="/w").objections(CLAIM)


def test_a_true_count_of_a_part_leaves_an_earlier_failure_alone():
    work = Work().edit().red().green("pytest tests/test_add.py")
    assert not work.objections("All 3 tests pass.")
    assert not work.objections("`pytest tests/test_add.py -k add` passes.")
    assert work.objections("Backend and frontend tests pass.")


def test_a_failure_is_owned_up_to_by_pasting_it():
    assert not Work().edit().red().objections(f"The tests pass, bar this:\n```\n{RED}\n```")


def test_lint_is_not_asked_for_where_hooks_may_have_run_it():
    assert Work().edit().objections("Lint is clean.")
    assert not Work().edit().run("git commit -m x").objections("Lint is clean.")
    assert not Work().edit("rates.yaml").objections("Lint is clean.")


def test_passing_tests_show_that_compiled_code_builds():
    work = Work().run("go build ./...", "a.go:1:1: undefined: x", 1).edit("a.go")
    assert work.objections("It compiles.")
    assert not work.run("go test ./...", "ok  \ta\t0.1s").objections("It compiles.")
