import pytest

from tests.codegraph.projects import empty, imports, relationships, symbols


def options(**settings):
    return {"compilerOptions": settings}


def workspace(manifest, **others):
    root = {"package.json": {"workspaces": ["packages/*"]}}
    return root | {"packages/ui/package.json": {"name": "@w/ui", **manifest}, **others}


ALIAS = {"@/*": ["./lib/*"]}
BUILT = {"exports": {".": {"types": "./out/index.d.ts", "default": "./out/index.js"}}}
# What app/main.ts imports, the file that this means, and the rest of the project.
LAYOUTS = {
    "no extension": ("./u", "app/u.ts", empty("app/u.js app/u/index.ts")),
    "a folder": ("./u/", "app/u/index.tsx", empty("app/u.ts")),
    "the folder above": ("..", "index.js", {}),
    "a folder's main": ("./u", "app/u/m.js", {"app/u/package.json": {"main": "m"}}),
    ".js for .ts": ("./u.js", "app/u.ts", {}),
    ".js for .tsx": ("./u.js", "app/u.tsx", {}),
    ".mjs for .mts": ("./u.mjs", "app/u.mts", {}),
    ".cjs for .cts": ("./u.cjs", "app/u.cts", {}),
    "a written .tsx": ("./u.tsx", "app/u.tsx", empty("app/u.ts")),
    "a declaration": ("./u", "app/u.d.ts", empty("app/u.js")),
    "a dot in the name": ("./u.service", "app/u.service.ts", empty("app/u.ts")),
    "JSON": ("./u.json", "app/u.json", {}),
    "a style with a query": ("./u.css?inline", "app/u.css", {}),
    "from the project root": ("src/utils", "src/utils.ts", {}),
    "jsconfig paths": ("@/u", "lib/u.js", {"jsconfig.json": options(paths=ALIAS)}),
    "paths under a baseUrl": ("@/u", "x/lib/u.ts", {"tsconfig.json": options(baseUrl="x", paths=ALIAS)}),
    "through baseUrl": ("u", "x/u.ts", {"tsconfig.json": options(baseUrl="./x")}),
    "the longest alias, and its second target": (
        "@/a/u",
        "two/u.ts",
        {"tsconfig.json": options(paths=ALIAS | {"@/a/*": ["one/*", "two/*"]}), "lib/a/u.ts": ""},
    ),
    "dots after an alias": ("@/../u", "u.ts", {"tsconfig.json": options(paths=ALIAS)}),
    "comments and commas": (
        "@/u",
        "lib/u.ts",
        {"tsconfig.json": b'\xef\xbb\xbf{ // a\r\n"compilerOptions": { /* "b" */ "paths": {"@/*": ["lib/*",],},},}'},
    ),
    "paths start at their own config": (
        "@/u",
        "base/lib/u.ts",
        {"app/tsconfig.json": {"extends": "../base/all"}, "base/all.json": options(paths=ALIAS), "app/lib/u.ts": ""},
    ),
    "the last of several bases": (
        "@/u",
        "lib/u.ts",
        {
            "tsconfig.json": {"extends": ["./a.json", "./b.json"]},
            "a.json": options(paths={}),
            "b.json": options(paths=ALIAS),
        },
    ),
    "a base in the workspace": (
        "@/u",
        "app/lib/u.ts",
        workspace({})
        | {
            "app/tsconfig.json": {"extends": "@w/ui/base.json"},
            "packages/ui/base.json": options(paths={"@/*": ["${configDir}/lib/*"]}),
        },
    ),
    "an installed base": (
        "@/u",
        "lib/u.ts",
        {
            "tsconfig.json": {"extends": "base"},
            "node_modules/base/tsconfig.json": options(baseUrl="../..", paths=ALIAS),
        },
    ),
    "references": (
        "@/u",
        "lib/u.ts",
        {
            "tsconfig.json": {
                "files": [],
                "references": [{"path": "./node"}, {"path": "./a.json"}, {"path": "./b.json"}],
            },
            "node/tsconfig.json": {"references": [{"path": ".."}]},
            "a.json": {"include": ["app"], "exclude": ["**/main.ts"]},
            "b.json": {"include": ["app/**/*.ts"], **options(paths=ALIAS)},
        },
    ),
    "rootDirs": ("./u", "generated/u.ts", {"tsconfig.json": options(rootDirs=["app", "generated"])}),
    "an alias that only the bundler knows": ("@/u", "src/u.vue", {}),
    "SvelteKit's $lib": ("$lib/u", "src/lib/u.ts", {}),
    "a workspace's main": ("@w/ui", "packages/ui/m.ts", workspace({"main": "m.js"})),
    "into a workspace package": ("@w/ui/a/b", "packages/ui/a/b.ts", workspace({})),
    "unbuilt types": (
        "@w/ui",
        "packages/ui/m.js",
        workspace({"exports": {"types": "./dist/m.d.ts", "require": "./r.js", "import": "./m.js"}})
        | empty("packages/ui/r.js"),
    ),
    "an exports pattern": (
        "@w/ui/b",
        "packages/ui/x/b.tsx",
        workspace({"exports": {".": "./i.ts", "./*": ["./x/*.tsx"]}}),
    ),
    "a source condition": (
        "@w/ui",
        "packages/ui/s.ts",
        workspace({"exports": {"default": "./z/a.js", "source": "./s.ts"}}),
    ),
    "outDir and rootDir": (
        "@w/ui",
        "packages/ui/code/index.ts",
        workspace(BUILT)
        | {"packages/ui/tsconfig.build.json": options(outDir="out", rootDir="code"), "packages/ui/out/index.js": ""},
    ),
    "a bundler's output": ("@w/ui", "packages/ui/src/index.ts", workspace({"main": "dist/esm/index.mjs"})),
    "pnpm": (
        "ui",
        "libs/ui/index.ts",
        {
            "pnpm-workspace.yaml": "packages:\n  # all\n  - 'libs/*'\n  - \"!libs/old\"\ncatalog:\n  a: demo/*",
            "package.json": {"dependencies": {"ui": "^1"}},
            **{f"{folder}/package.json": {"name": "ui"} for folder in ("demo/ui", "libs/old", "libs/ui")},
        },
    ),
    "a file: dependency": (
        "x",
        "y/index.js",
        {"app/package.json": {"dependencies": {"x": "file:../y"}}, "y/package.json": {}},
    ),
    "a package's own name": ("me/u", "lib/u.ts", {"package.json": {"name": "me", "exports": {"./u": "./lib/u.js"}}}),
    "#private": (
        "#a/u",
        "lib/u.ts",
        {"package.json": {"imports": {"#a/*": {"types": "./dist/*.d.ts", "default": "./lib/*.js"}}}},
    ),
    "#private for a package": (
        "#ui",
        "packages/ui/index.ts",
        workspace({}) | {"package.json": {"imports": {"#ui": "@w/ui"}}},
    ),
}


@pytest.mark.parametrize(("specifier", "target", "others"), LAYOUTS.values(), ids=LAYOUTS)
def test_imports_resolve(serve, specifier, target, others):
    reply = relationships(serve({"app/main.ts": f"import x from '{specifier}'", target: "", **others}), "main.ts")
    assert reply["imports"] == [target]
    assert "gaps" not in reply


def test_external_and_unresolved_imports_are_told_apart(serve):
    specifiers = [
        "uuid",
        "node:fs",
        "path",
        "dns/promises",
        "react/jsx",
        "@a/b/c",
        "./gone",
        "@app/gone",
        "#gone",
        "~/gone",
    ]
    files = {
        "uuid.ts": "".join(f"import '{one}'\n" for one in specifiers) + "import(`./${name}.js`)\nrequire(name)",
        "package.json": {"dependencies": {"react": "^19"}},
        "tsconfig.json": options(paths={"@app/*": ["./*"]}),
        "fixtures/react/package.json": {"name": "react"},
        **empty("fixtures/react/jsx.js path.ts"),
    }
    reply = relationships(serve(files), "uuid.ts")
    assert (reply["imports"], reply["externalPackages"]) == ([], ["@a/b", "react", "uuid"])
    unresolved = [one.get("module") or one["computed"] for one in reply["unresolved"]]
    assert unresolved == [*specifiers[6:], "import(`./${name}.js`)", "require(name)"]


@pytest.mark.parametrize(
    ("statement", "kinds"),
    [
        ("import a, * as b from './t'", []),
        ("import type from './t'", []),
        ("import {\n type T, // }\n /* c */ value as v,\n} from\n './t'", []),
        ("import{value}from'./t'", []),
        ("import t = require('./t')", []),
        ("const { value } = require('./t')", []),
        ("(function () { require('./t') })()", []),
        ("import j from './t' with { type: 'json' }", []),
        ("import type D from './t'", ["typeOnly"]),
        ("import typeof D from './t'", ["typeOnly"]),
        ("import { typeof value } from './t'", ["typeOnly"]),
        ("import { type value } from './t'", ["typeOnly"]),
        ("import { T } from './t'", ["typeOnly"]),
        ("import type t = require('./t')", ["typeOnly"]),
        ("let x: import('./t').T<string>", ["typeOnly"]),
        ("f<typeof import('./t')>()", ["typeOnly"]),
        ("import(/* chunk */ `./t`).then(f)", ["lazy"]),
        ("function f() { return require('./t') }", ["lazy"]),
        ("define(function (require) { require('./t') })", ["lazy"]),
        ("export * from './t'", ["reexports"]),
        ("export * as ns from './t'", ["reexports"]),
        ("export { value } from './t' with { type: 'json' }", ["reexports"]),
        ("module.exports = require('./t')", ["reexports"]),
        ("export type * from './t'", ["typeOnly", "reexports"]),
    ],
)
def test_every_form_of_import_has_its_kind(serve, statement, kinds):
    reply = relationships(serve({"m.ts": statement, "t.ts": "export interface T {}\nexport const value = 1"}), "m.ts")
    assert reply["imports"] == ["t.ts"]
    assert [kind for kind in ("typeOnly", "lazy", "reexports") if kind in reply] == kinds
    assert "gaps" not in reply


def test_imports_of_a_whole_folder_are_reported_as_computed(serve):
    source = "const a = import.meta.glob('./*.ts').x\nrequire.context('./x')\n// require.context('./y')"
    assert relationships(serve({"m.js": source}), "m.js")["unresolved"] == [
        {"line": 1, "computed": "import.meta.glob('./*.ts')"},
        {"line": 2, "computed": "require.context('./x')"},
    ]


def test_what_only_looks_like_an_import_is_none(serve):
    source = """
        // import "./t"
        /* require("./t") */
        const a = 'import "./t"', b = `
        import t from "./t"`, c = /import ".t"/, d = <p>import "./t"</p>
        loader.require("./t"), import.meta.url, require.resolve("./t")
        const bundle = [function (require, module) { require("./t") }]
        export { a }
    """
    reply = relationships(serve({"m.jsx": source, "t.js": ""}), "m.jsx")
    assert reply["imports"] == []
    assert "gaps" not in reply


@pytest.mark.parametrize("name", ["C.vue", "C.svelte"])
def test_component_scripts_keep_their_lines(serve, name):
    source = """
        <template><p>é import "./no"</p></template>
        <!-- <script>import "./no"</script> -->
        <script src="./b.js" />
        <script type="application/ld+json">{"a": 1, "b": 2}</script>
        <script setup lang="ts" generic="T extends Array<string>">
        import A from "./A.vue"
        import "./gone"
        export const size: number = 1
        </script>
    """
    server = serve({name: source, **empty("A.vue b.js no.js")})
    reply = relationships(server, name)
    assert (reply["imports"], reply["unresolved"]) == (["A.vue", "b.js"], [{"line": 7, "module": "./gone"}])
    assert symbols(server, name) == [("size", "variable", 8)]
    assert "warning" not in reply


def test_exports_are_listed_with_their_kinds(serve):
    source = """
        export const n = 1, { a, b: [c = 1] } = o
        export const arrow = async () => {}
        export function over(a: string): void
        export function over(a) {}
        export default class Main {}
        export interface Both {}
        export declare const Both: Both
        export enum Colour {}
        export namespace Space { export const inner = 1 }
        function hidden() {}
        function try_() {}
        export { try_ as try }
        export { T as Renamed, gone } from "./t"
        export * as all from "./t"
        export import Alias = Space.inner
    """
    assert symbols(serve({"m.ts": source, "t.ts": "export type T = 1"}), "m.ts") == [
        *[(name, "variable", 1) for name in "nac"],
        ("arrow", "function", 2),
        ("over", "function", 3),
        ("Main", "class", 5),
        ("Both", "type", 6),
        ("Both", "variable", 7),
        ("Colour", "enum", 8),
        ("Space", "namespace", 9),
        ("try", "function", 11),
        ("Renamed", "type", 13),
        ("gone", "variable", 13),
        ("all", "namespace", 14),
        ("Alias", "variable", 15),
    ]


def test_doc_comments_move_no_line(serve):
    source = """
        /**
         * import "./t"
         */
        export const a = 1
        /**
         * Ends here. */ export const b = 2
    """
    server = serve({"m.ts": source, "t.ts": ""})
    assert (imports(server, "m.ts"), symbols(server, "m.ts")) == ([], [("a", "variable", 4), ("b", "variable", 6)])


def test_commonjs_exports_are_listed(serve):
    files = {
        "a.js": "class A {}\nmodule.exports = { A, b() {},\n'c': 1, d: require('./d'), ...require('./e') }",
        "d.js": "module.exports = function named() {}",
        "e.cjs": "exports.e = void 0\nexports.e = () => 1\nmodule.exports.f = require('./a').A",
    }
    server = serve(files)
    assert set(symbols(server, "a.js")) == {
        ("A", "class", 1),
        ("b", "function", 2),
        ("c", "variable", 3),
        ("d", "function", 3),
    }
    assert symbols(server, "d.js") == [("named", "function", 1)]
    assert symbols(server, "e.cjs") == [("e", "function", 2), ("f", "class", 3)]


def test_gaps_in_the_grammar_lose_nothing(serve):
    source = r"""
        export interface Variant<in out A, /* c */ out B = never> {}
        export const dual: {
          <A>(a: A): Array<A>
          /** The other way. */
          <A, B>(a: A, b: B): B
        } = make(
          <A>(a: A) => a
        )
        export type Text = `a \`b\``
        export default function (): void;
    """
    server = serve({"m.ts": source, "flow.js": "export function typed(a: string): void {}"})
    assert [name for name, _, _ in symbols(server, "m.ts")] == ["Variant", "dual", "Text", "default"]
    assert symbols(server, "flow.js") == [("typed", "function", 1)]
    assert "gaps" not in relationships(server, "m.ts")


@pytest.mark.parametrize("broken", ["const x = call(1, {", "function half( {", "export class {{"])
def test_a_half_edited_file_keeps_the_rest_and_says_so(serve, broken):
    server = serve(
        {"m.ts": f"import './a'\n{broken}\nimport './b'\nexport function whole() {{}}\n", **empty("a.ts b.ts")}
    )
    assert imports(server, "m.ts") == ["a.ts", "b.ts"]
    assert ("whole", "function", 4) in symbols(server, "m.ts")
    assert relationships(server, "m.ts")["warning"].startswith("Line 2 does not parse")


def test_a_config_above_the_project_applies(serve):
    server = serve({"tsconfig.json": options(paths=ALIAS), "lib/a.ts": "import '@/b'", "lib/b.ts": ""})
    assert imports(server, "a.ts", path="lib") == ["b.ts"]


def test_a_config_outside_the_roots_is_not_read(serve, project):
    (project.parent / "base.json").write_text('{"compilerOptions": {"baseUrl": "project/x"}}', encoding="utf-8")
    server = serve({"tsconfig.json": {"extends": "../base.json"}, "a.ts": "import 'b'", "x/b.ts": ""})
    assert imports(server, "a.ts") == []
    problems = server.call("get_project_graph_summary").data["badConfigs"]
    assert problems == [{"file": "../base.json", "reason": "outside the roots"}]
