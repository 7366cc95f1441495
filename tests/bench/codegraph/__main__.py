from tests.bench.codegraph.accuracy import edges, exports, references
from tests.bench.codegraph.speed import after_an_edit, cold_build, scaling, search
from tests.bench.measure import run

run(edges, exports, references, cold_build, after_an_edit, search, scaling)
