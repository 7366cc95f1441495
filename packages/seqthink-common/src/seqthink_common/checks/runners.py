"""How each test runner is called, and how it reports. To add one, add an entry to `RUNNERS`."""

from seqthink_common.checks.tool import Tool

_SCRIPT_FILE = r"\S+\.[cm]?[jt]sx?"
_PYTEST_COUNT = r"\d+ (?:passed|failed|errors?|skipped|deselected|xfailed|xpassed|warnings?|subtests \w+|rerun)"
_PYTEST_PROGRESS = r"[.sxXFE]* +\[ *\d+%\]$"

RUNNERS = (
    Tool(
        "pytest",
        "tests",
        "python",
        r"py\.?test",
        summary=rf"^(?P<broken>!+ (?:KeyboardInterrupt|_pytest\.outcomes\.Exit).*\n(?:.*\n){{0,4}}?)?"
        rf"=* ?(?P<counts>{_PYTEST_COUNT}(?:, [^=\n]*?)?|no tests ran) in [\d.]+ ?s(?:econds)?\b"
        r"|^Results \([\d.]+s.*\):(?P<counts2>(?:\n +(?:\d+ \w+|- .*))+)",
        failure=r"^(?:FAILED|ERROR) (?P<name>(?P<place>\S+\.py)(?:::[^\n]*?)?)(?: - .*)?$"
        r"|^(?P<name2>(?P<place2>\S+\.py)::\S+) (?:FAILED|ERROR)\b"
        rf"|^(?:\S+ )?[.sxX]*[FE]{_PYTEST_PROGRESS}",
        tick=rf"\.(?={_PYTEST_PROGRESS})",
        last_line=r"\.[.sxX]* +\[100%\]\Z",
    ),
    Tool(
        "unittest",  # Django's runner too. Buffered output of the tests may land between the two lines.
        "tests",
        "python",
        r"unittest|nose2|(?:manage\.py|django|django-admin) test|runtests\.py",
        summary=r"^Ran (?P<total>\d+) tests? in [\d.]+s$(?:(?:\n.*){0,6}?\n(?:OK|FAILED)(?: \((?P<counts>.*)\))?$)?",
        failure=r"^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (?P<name>\S+ \((?P<place>[\w.]+)\))",
    ),
    Tool(
        "sympy",
        "tests",
        "python",
        r"sympy\.testing",
        summary=r"^=* ?tests finished: (?P<counts>\d+ passed[^=]*?)in\s[\d.]+\s+seconds",
        failure=r"^_* ?(?P<name>(?P<place>\S+\.py):test_\w+) ?_*$",
    ),
    Tool(
        "Jest",
        "tests",
        "javascript",
        r"jest|(?:react-scripts|craco) test",
        summary=r"^(?:Test Suites: (?P<broken>\d+ failed)?.*\n)?Tests: +(?P<counts>.*\d+ total)$",
        failure=rf"^ *● (?!Console$|Test suite failed to run|.*Warning)(?P<name>.+)$"
        rf"|^ ?FAIL +(?P<place>{_SCRIPT_FILE})",
        nothing=r"^No tests found(?:,| related)",
    ),
    Tool(
        "Vitest",
        "tests",
        "javascript",
        r"vitest(?: run)?",
        summary=r"^(?: *Test Files +(?P<broken>\d+ failed)?.*\n)?"
        r" *Tests +(?P<counts>\d+ [a-z ]+(?:\| \d+ [a-z ]+)*\(\d+\)|no tests)$(?:\n *Errors +(?P<errors>\d+) error)?",
        failure=rf"^ *FAIL +(?:\S+ +)?(?:(?P<name>(?P<place>{_SCRIPT_FILE}) > .+)$|(?P<place2>{_SCRIPT_FILE}) \[)",
        nothing=r"^No test files found",
    ),
    Tool(
        "Mocha",
        "tests",
        "javascript",
        r"_?mocha",
        summary=r"^ +(?P<counts>\d+ passing \(\w+\)(?:\n +\d+ (?:pending|failing))*)$",
        failure=r"^ {4,}\d+\) (?P<name>.+)$",
        nothing=r"^Error: No test files found",
    ),
    Tool(
        "node:test",
        "tests",
        "javascript",
        r"(?:node|tsx)(?: -\S+| tsx)* --test",
        summary=r"^[#ℹ] pass (?P<passed>\d+)\n[#ℹ] fail (?P<failed>\d+)(?:\n[#ℹ] cancelled (?P<errors>\d+))?"
        r"(?:\n[#ℹ] skipped (?P<skipped>\d+))?",
        failure=r"^ *not ok \d+ - (?P<name>.+)$|^ *✖ (?P<name2>.+) \([\d.]+m?s\)$",
    ),
    Tool(
        "AVA",
        "tests",
        "javascript",
        r"ava",
        summary=r"^  (?:(?P<passed>\d+) tests? passed|(?P<failed>\d+) tests? failed|"
        r"(?P<errors>\d+) uncaught exceptions?)$",
        failure=r"^  ✘ \[fail\]: (?P<name>.+)$",
        nothing=r"✘ (?:Couldn.t find any files to test|No tests found|Based on your configuration)",
        tick=r"^  ✔ ",
        adds_up=True,
    ),
    Tool(
        "bun test",
        "tests",
        "javascript",
        r"bun test",
        summary=r"^ *(?P<counts>\d+ pass(?:\n +\d+ (?:skip|todo|filtered out))*\n +\d+ fail(?:\n +\d+ errors?)?)$"
        r"|\A *(?P<failed>\d+) fail\n(?:.*\n){0,3}?Ran (?P<total>\d+) tests? across",  # As `tail -3` leaves it.
        failure=r"^\(fail\) (?P<name>.+?)(?: \[[\d.]+m?s\])?$",
        nothing=r"^(?:No tests found!|The following filters did not match any test files|note: Tests need \")",
    ),
    Tool(
        "deno test",
        "tests",
        "javascript",
        r"deno test",
        summary=r"^(?:ok|FAILED) \| (?P<passed>\d+) passed.*?\| (?P<failed>\d+) failed(?:.*?(?P<skipped>\d+) ignored)?",
        failure=r"^(?P<name>\S.*) => (?P<place>\S+?):\d+:\d+$",
        nothing=r"^error: No test modules found",
    ),
    Tool(
        "Playwright",
        "tests",
        "javascript",
        r"playwright test",
        summary=r"^  (?:(?P<failed>\d+) (?:failed|interrupted)|(?P<skipped>\d+) skipped|"
        r"(?P<passed>\d+) passed \([\d.]+\w+\))$",
        failure=rf"^  \d+\) (?:\[.+?\] › )?(?P<name>(?P<place>{_SCRIPT_FILE}):\d+:\d+ › .+?)[ ─]*$",
        nothing=r"^Error: No tests found",
        adds_up=True,
    ),
    Tool(
        "Jasmine",
        "tests",
        "javascript",
        r"jasmine",
        summary=r"^(?P<total>\d+) specs?, (?P<counts>\d+ failures?.*)$",
        failure=r"^\d+\) (?P<name>.+)\n +Message:$",
    ),
    Tool(
        "Karma",
        "tests",
        "javascript",
        r"karma start|ng test",
        summary=r"^TOTAL: (?:(?P<failed>\d+) FAILED, )?(?P<passed>\d+) SUCCESS$",
        failure=r": Executed \d+ of \d+ \(\d+ FAILED\)",
        last_line=r": Executed (\d+) of \1 SUCCESS",
    ),
    Tool(
        "Cypress",
        "tests",
        "javascript",
        r"cypress run",
        summary=r"^ +(?:[✔√] +All specs passed!|[✖×] +\d+ of \d+ failed \(\d+%\)) +\S+ +\d+ +(?P<passed>\d+|-) +"
        r"(?P<failed>\d+)?",
    ),
    Tool(
        "cargo nextest",
        "tests",
        "rust",
        r"cargo nextest r(?:un)?",
        summary=r"^ +Summary \[.*?\] [\d/]+ tests? run: (?P<counts>.+)$",
        failure=r"^ +(?:FAIL|TIMEOUT|SIG\w+) \[.*?\] (?:\(.*?\) )?(?P<place>\S+) (?P<name>\S+)$",
        picks_by_name=True,
    ),
    Tool(
        "cargo test",
        "tests",
        "rust",
        r"cargo t(?:est)?",
        summary=r"^test result: (?:ok|FAILED)\. (?P<counts>\d+ passed; \d+ failed; \d+ ignored)"
        r"|^(?P<broken>error: (?:test|doctest) failed, to rerun)",
        failure=r"^test (?P<name>\S.*?) \.\.\. FAILED$|^---- (?P<name2>.+) stdout ----$"
        r"|^error: test failed, to rerun pass `-p (?P<place>[\w-]+)",
        adds_up=True,
        picks_by_name=True,
    ),
    Tool(
        "gotestsum",
        "tests",
        "go",
        r"gotestsum",
        summary=r"^DONE (?:\d+ runs, )?(?P<total>\d+) tests?(?P<counts>.*) in [\d.hms]+$",
        failure=r"^=== FAIL: (?P<place>\S+) (?P<name>\w\S*)?",
    ),
    Tool(
        "go test",  # It has no summary, so each line counts. Passing tests are listed only with -v.
        "tests",
        "go",
        r"go test(?!.* -c(?: |$))",
        summary=r"^(?:(?P<passed>--- PASS: \S+ .*)|(?P<failed>--- FAIL: \S+ .*)|(?P<skipped>--- SKIP: \S+ .*)"
        r"|(?P<fine>ok\s+\S+\s+(?:[\d.]+s|\(cached\))(?!.*\[no tests).*)"
        r"|(?P<broken>FAIL(?:\s+\S+\s+(?:[\d.]+s|\[(?:build|setup) failed\]))?))$",
        failure=r"^ *--- FAIL: (?P<name>[^\s/]+)|^FAIL\s+(?P<place>\S+)\s+[\d\[]",
        nothing=r"^(?:\?|ok)\s+\S+\s.*\[no test(?: files|s to run)\]$|^no packages to test$",
        adds_up=True,
    ),
    Tool(
        "Surefire",  # Maven and Gradle are called as wrappers.
        "tests",
        "java",
        r"surefire",
        summary=r"^(?:\[\w+\] +)?Tests run: (?P<total>\d+), Failures: (?P<failed>\d+), Errors: (?P<errors>\d+), "
        r"Skipped: (?P<skipped>\d+)(?:, Flakes: \d+)?$",
        failure=r"^(?:\[ERROR\] )?(?P<name>\S+?)(?: --| ) Time elapsed: .*<<< (?:FAILURE|ERROR)!$",
        nothing=r"^\[INFO\] (?:No tests to run|Tests are skipped)\.$",
        adds_up=True,
    ),
    Tool(
        "Gradle's tests",  # They are counted only when one fails.
        "tests",
        "java",
        r"gradle-tests",
        summary=r"^(?P<total>\d+) tests? completed, (?P<counts>\d+ failed.*)$",
        failure=r"^(?P<name>[^\s>].* > .+) FAILED$",
        nothing=r"^> Task \S*:test NO-SOURCE$",
        adds_up=True,
    ),
    Tool(
        "dotnet test",
        "tests",
        "csharp",
        r"dotnet test",
        summary=r"^(?:Passed|Failed)! +- Failed: +(?P<failed>\d+), Passed: +(?P<passed>\d+), Skipped: +(?P<skipped>\d+)"
        r"|^Test summary: total: \d+[,;] failed: (?P<failed2>\d+)[,;] succeeded: (?P<passed2>\d+)[,;] "
        r"skipped: (?P<skipped2>\d+)"
        r"|^ +total: \d+\n +failed: (?P<failed3>\d+)\n +succeeded: (?P<passed3>\d+)\n +skipped: (?P<skipped3>\d+)"
        r"|^Total tests: \d+(?:\n +Passed: (?P<passed4>\d+))?(?:\n +Failed: (?P<failed4>\d+))?",
        failure=r"^ +Failed (?P<name>\S.*) \[[<\w ]+\]$",
        nothing=r"^No test (?:is available in|matches the given testcase filter)",
        adds_up=True,
    ),
    Tool(
        "CTest",
        "tests",
        "c",
        r"ctest|cmake --build \S+ (?:--target|-t) test",
        summary=r"^\d+% tests passed(?:, (?P<failed>\d+) tests? failed)? out of (?P<total>\d+)$",
        failure=r"^[ \t]+\d+ - (?P<name>\S+) \((?!Disabled|Skipped)[\w ]+\)",
        nothing=r"^No tests were found!!!",
    ),
    Tool(
        "GoogleTest",
        "tests",
        "c",
        r"\S+(?= .*--gtest_)",
        summary=r"^\[  PASSED  \] (?P<passed>\d+) tests?\.$|^\[  FAILED  \] (?P<failed>\d+) tests?, listed below",
        failure=r"^\[  FAILED  \] (?P<name>\w[\w/]*\.[\w/]+)",
        adds_up=True,
    ),
    Tool(
        "Catch2",  # And doctest, which writes the same line after its name.
        "tests",
        "c",
        r"catch2",
        summary=r"^All tests passed \(\d+ assertions? in (?P<passed>\d+) test cases?\)"
        r"|^(?:\[doctest\] )?test cases: +\d+ \|(?P<counts>.+)$",
    ),
    Tool(
        "meson test",
        "tests",
        "c",
        r"meson test",
        summary=r"^Ok: +(?P<passed>\d+)\n(?:Expected Fail:.*\n)?Fail: +(?P<failed>\d+)",
        failure=r"^ *\d+/\d+ (?P<name>\S.*?) +(?:FAIL|TIMEOUT) +[\d.]+s",
        picks_by_name=True,
    ),
    Tool(
        "RSpec",
        "tests",
        "ruby",
        r"rspec",
        summary=r"^(?P<total>\d+) examples?, (?P<counts>\d+ failures?.*)$",
        failure=r"^rspec '?(?P<place>[^\s:\[]+)\S* # (?P<name>.+)$",
    ),
    Tool(
        "Minitest",
        "tests",
        "ruby",
        r"rails test|ruby(?: -I ?\S+)*(?= \S*(?:_test|test_\w+)\.rb)",
        summary=r"^(?P<total>\d+) (?:runs|tests), \d+ assertions, (?P<counts>\d+ failures.*)$",
        failure=r"^(?:Failure|Error| +\d+\) (?:Failure|Error)):\n(?P<name>\S+#[^\s:]+)(?: \[(?P<place>[^\]:]+))?",
    ),
    Tool(
        "PHPUnit",
        "tests",
        "php",
        r"phpunit|paratest",
        summary=r"^OK \((?P<passed>\d+) tests?, \d+ assertions?\)$"
        r"|^Tests: (?P<total>\d+), Assertions: \d+(?:, Errors: (?P<errors>\d+))?(?:, Failures: (?P<failed>\d+))?"
        r"(?:.*Skipped: (?P<skipped>\d+))?",
        failure=r"^\d+\) (?P<name>[\w\\]+::\w+)",
        nothing=r"^No tests executed!",
    ),
    Tool(
        "Pest",
        "tests",
        "php",
        r"pest|artisan test",
        summary=r"^ +Tests: +(?P<counts>\d+ \w+(?:, \d+ \w+)*) \(\d+ assertions?\)$",
        failure=r"^ +FAILED +(?P<name>\S+ > .+?)(?:  .*)?$",
    ),
    Tool(
        "ExUnit",
        "tests",
        "elixir",
        r"mix test",
        summary=r"^(?:\d+ (?:doctests?|propert\w+), )*(?P<total>\d+) tests?, (?P<counts>\d+ failures?.*)$",
        failure=r"^ +\d+\) test (?P<name>.+ \([\w.]+\))$",
    ),
    Tool(
        "swift test",
        "tests",
        "swift",
        r"swift test",
        summary=r"^[ \t]+Executed (?P<total>\d+) tests?, with (?:(?P<skipped>\d+) tests? skipped and )?"
        r"(?P<failed>\d+) failure",
        failure=r"^Test Case '(?P<name>.+)' failed",
    ),
    Tool(
        "Bats",
        "tests",
        "shell",
        r"bats",
        failure=r"^not ok \d+ (?P<name>.+)$",
    ),
)
