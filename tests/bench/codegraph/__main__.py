from tests.bench.codegraph.accuracy import edges, exports, references
from tests.bench.codegraph.languages import languages, languages_speed
from tests.bench.codegraph.libraries import library_first_lookup, library_names
from tests.bench.codegraph.routes import route_handlers, route_tests
from tests.bench.codegraph.speed import after_an_edit, cold_build, scaling, search
from tests.bench.codegraph.symbols import bug_locations, method_references, most_used_name, renames, tests_to_run
from tests.bench.measure import run

# Memory is measured first: a child's peak counts what this process held when it started the child.
run(
    cold_build,
    scaling,
    after_an_edit,
    search,
    edges,
    exports,
    references,
    method_references,
    tests_to_run,
    bug_locations,
    renames,
    most_used_name,
    languages,
    languages_speed,
    route_handlers,
    route_tests,
    library_names,
    library_first_lookup,
)
