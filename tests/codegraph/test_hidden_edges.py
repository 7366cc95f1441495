"""Files that depend on one another in ways other than a plain import."""

import pytest

from tests.codegraph.projects import empty, imports, relationships

NATIVE = {"package.json": {"dependencies": {"react-native": "0.74.0"}}}


def test_astro_front_matter_and_scripts_are_read(serve):
    page = """
        ---
        import { getEntry } from 'astro:content';
        import Card from './Card.astro';
        interface Props { title: string }
        if (!Astro.props) return Astro.redirect('/');
        ---
        <p>import './prose'</p>
        <script>import './client';</script>
        <script src="./loaded.ts"></script>
        <script is:inline src="/served.js"></script>
    """
    reply = relationships(serve({"page.astro": page, **empty("Card.astro client.ts loaded.ts prose.ts")}), "page.astro")
    assert reply["imports"] == ["Card.astro", "client.ts", "loaded.ts"]
    assert not reply.keys() & {"gaps", "externalPackages"}


def test_an_ampersand_in_jsx_is_no_error(serve):
    source = """export const A = (a) => a && <a href="/p?x=1&y=2">R&D && more &amp; {a & 1} &</a>;\n"""
    server = serve({"a.tsx": source, "b.jsx": source, "broken.tsx": source + "const = &;"})
    assert server.call("get_project_graph_summary").data["badlyParsed"] == [{"file": "broken.tsx", "line": 2}]


@pytest.mark.parametrize(
    ("version", "is_local"),
    [("npm:@w/lib@^2.0.0", 1), ("npm:@w/lib", 1), ("workspace:@w/lib@*", 1), ("../lib", 1), ("npm:@w/lib@1", 0)],
)
def test_a_package_under_another_name_is_still_local(serve, version, is_local):
    files = {
        "lib/package.json": {"name": "@w/lib", "version": "2.1.0", "main": "i.js"},
        "app/package.json": {"dependencies": {"shared": version}},
        "app/m.js": "require('shared')",
    }
    assert imports(serve(files | empty("lib/i.js")), "m.js") == ["lib/i.js"] * is_local


@pytest.mark.parametrize(
    ("config", "targets", "others"),
    [
        (NATIVE, "B.android.tsx B.ios.js B.js", "B.test.js"),
        (NATIVE, "B/index.ios.js B/index.web.js", ""),
        ({"tsconfig.json": {"compilerOptions": {"moduleSuffixes": ["_tv", ""]}}}, "B_tv.ts", "B.ios.ts"),
        ({}, "B.js", "B.ios.js"),
    ],
)
def test_an_import_leads_to_the_file_of_each_platform(serve, config, targets, others):
    reply = relationships(serve({"app.js": "import B from './B'", **config, **empty(f"{targets} {others}")}), "app.js")
    assert reply["imports"] == targets.split()
    assert "gaps" not in reply


def test_a_started_program_is_a_lazy_edge(serve):
    starters = [
        "new Worker(new URL('./jobs/w.js', import.meta.url))",
        "const file = path.join(__dirname, 'jobs', 'w.js'); new threads.Worker(file)",
        "child.fork(`${__dirname}/jobs/w.js`)",
        "new Piscina({ filename: require.resolve('./jobs/w.js') })",
        "navigator.serviceWorker.register('/src/jobs/w.js')",
    ]
    files = {f"src/s{number}.js": code for number, code in enumerate(starters)}
    files["src/other.js"] = "new Worker('mail', send) // new Worker('./jobs/w.js')"
    files["src/unknown.js"] = "new Worker(chosen)"
    files["src/wrong.js"] = "new Worker('gone.js')"
    server = serve(files | empty("src/jobs/w.ts"))
    assert relationships(server, "w.ts")["importedBy"] == [f"src/s{number}.js" for number in range(len(starters))]
    assert relationships(server, "s0.js")["lazy"] == ["src/jobs/w.ts"]
    assert server.call("get_project_graph_summary").data["unresolved"] == [
        {"file": "src/wrong.js", "line": 1, "module": "gone.js"},
        {"file": "src/unknown.js", "line": 1, "computed": "new Worker(chosen)"},
    ]


@pytest.mark.parametrize(
    "setting",
    [
        {"conftest.py": "pytest_plugins = ['pytester',  # Ours:\n 'support.db']"},
        {"conftest.py": "pytest_plugins: list[str] = []\npytest_plugins.append('support.db')"},
        {"tests/test_a.py": "pytest_plugins = 'support.db'"},
        {"pytest.ini": "[pytest]\naddopts = -p no:cacheprovider -p support.db"},
        {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = ['-p', 'support.db']"},
        {"pyproject.toml": "[project.entry-points.pytest11]\ndb = 'support.db'"},
    ],
)
def test_a_pytest_plugin_affects_the_tests_that_load_it(serve, setting):
    server = serve({"support/db.py": "import shop", **empty("shop.py support/__init__.py tests/test_a.py"), **setting})
    reply = server.call("get_impact", files=["shop.py"]).data
    assert reply["tests"] == ["tests/test_a.py"]
    assert "gaps" not in reply


def test_computed_plugins_are_a_gap(serve):
    reply = serve({"conftest.py": "pytest_plugins = find()"}).call("get_project_graph_summary").data
    assert reply["unresolved"] == [{"file": "conftest.py", "line": 1, "computed": "find()"}]
