from tests.bench.codegraph.accuracy import edges, exports, references
from tests.bench.codegraph.speed import after_an_edit, cold_build, scaling, search
from tests.bench.measure import run

# Memory is measured first: a child's peak counts what this process held when it started the child.
run(cold_build, scaling, after_an_edit, search, edges, exports, references)
