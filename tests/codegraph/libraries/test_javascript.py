import os

from tests.codegraph.libraries.checks import definition, note, npm_package, place, uses
from tests.codegraph.projects import posix_only

CONFIG = npm_package(
    "@ship/config",
    "3.2.0",
    {
        "dist/index.d.mts": 'export * from "./other.js";\nexport * from "./service.js";\n'
        'export * as all from "./other";',
        "dist/other.d.ts": "export declare enum Mode { Fast, Slow = 2 }\nexport type Both = { a: 1 } & Partial<B>;\n"
        "interface B { b: 2 }\ntype Loose<T> = { [K in keyof T]?: T[K] }\nexport interface C extends Loose<B> {}",
        "dist/service.d.ts": """
            import { Store as Base } from "store";
            export declare class ConfigService<K> extends Base<K> {
                private readonly cache;
                constructor(values?: K);
                /** Gets a value, or throws. */
                getOrThrow(key: string): string;
                getOrThrow<T>(key: string, fallback: T): T;
            }
        """,
        "dist/tools/env.d.ts": "declare const env: { read(): string };\nexport default env;",
    },
    exports={".": {"import": "./dist/index.mjs"}, "./tools/*": {"types": "./dist/tools/*.d.ts"}},
    homepage="https://ship.example",
)
STORE = npm_package("store", "1.0.0", {"lib/main.d.ts": "export class Store<K> {\n  clear(): void }"}, main="lib/main")
APP = """
    import { ConfigService } from "@ship/config";
    import env from "@ship/config/tools/env";
    class App {
        constructor(private config: ConfigService) {}
        start() { this.config.getOrThrow("a"); }
        stop(other) { other.getOrThrow("b"); }
    }
"""


def test_declarations_are_followed(serve):
    server = serve({"app.ts": APP} | CONFIG | STORE)
    found = definition(server, "ConfigService.getOrThrow")
    assert (found["doc"], found["documentation"]) == ("Gets a value, or throws.", "https://ship.example")
    assert found["overloads"] == ["getOrThrow(key: string): string", "getOrThrow<T>(key: string, fallback: T): T"]
    assert definition(server, "ConfigService")["members"] == ["getOrThrow", "clear"]
    expected = {
        "ConfigService.clear": "store 1.0.0 main.d.ts:2",
        "env.read": "@ship/config 3.2.0 env.d.ts:1",
        "@ship/config.all.Mode.Slow": "@ship/config 3.2.0 other.d.ts:1",
        "C.b": "@ship/config 3.2.0 other.d.ts:3",
        "Both.b": "@ship/config 3.2.0 other.d.ts:3",
    }
    assert {name: place(server, name) for name in expected} == expected
    assert server.call("find_symbol", name="ConfigService.getOrFail").data["suggestions"][0] == "getOrThrow"
    assert uses(server, "ConfigService.getOrThrow") == [(5, True), (6, False)]
    assert "Modules: tools/*" in server.call("get_repo_map", package="@ship/config").text


def test_types_may_be_in_another_package(serve):
    types = {
        "index.d.ts": """
            /// <reference path="./more.d.ts" />
            import * as core from "core";
            /** Makes an application. */
            declare function e(): e.Application;
            declare namespace e {
                function Router(): core.Router;
                interface Application extends core.Router {}
                var json: typeof core.parse;
            }
            export = e;
        """,
        "more.d.ts": 'declare module "./index" {\n  interface Application { listen(): void }\n}',
    }
    files = {"app.js": 'const express = require("express");\nconst { readFile } = require("node:fs");'}
    files |= npm_package("express", "5.1.0", {"index.js": ""}) | npm_package("@types/express", "5.0.1", types)
    core = "export interface Router {\n  (req): void;\n  use(): void }\nexport function parse(): void"
    files |= npm_package("@types/core", "4.0.0", {"index.d.ts": core})
    files |= npm_package("@types/node", "22.0.0", {"fs.d.ts": 'declare module "fs" {\n  function readFile(): void\n}'})
    server = serve(files)
    expected = {
        "express.Router": "express 5.1.0 index.d.ts:6",
        "express.Application.use": "@types/core 4.0.0 index.d.ts:3",
        "express.Application.listen": "express 5.1.0 more.d.ts:2",
        "readFile": "@types/node 22.0.0 fs.d.ts:2",
    }
    assert {name: place(server, name) for name in expected} == expected
    assert definition(server, "express.Router")["types"] == "@types/express 5.0.1"
    assert definition(server, "express.Application")["overloads"] == ["(req): void"]
    searched = server.call("search_code", package="express", pattern="listen").data
    assert searched["matchCount"] == 1


def test_a_module_may_be_declared_across_files(serve):
    package = {
        "index.d.ts": """
            /// <reference path="./model.d.ts" />
            declare class Outside {}
            declare module "odm" {
                export * from "odm/query.ts";
                export function connect(): import("odm/query").Query<string>;
            }
        """,
        "model.d.ts": """
            declare module "odm" {
                const Base: { new (): import("./query").Query<number> };
                class Model extends Base {}
            }
        """,
        "query.d.ts": "export class Query<T> { exec(): T }",
    }
    server = serve({"a.ts": 'import odm from "odm";'} | npm_package("odm", "9.0.0", package))
    assert definition(server, "odm.connect")["signature"] == "function connect(): Query<string>"
    assert {place(server, name) for name in ("odm.Model.exec", "odm.Query.exec")} == {"odm 9.0.0 query.d.ts:1"}


def test_plain_javascript_is_read_without_types(serve):
    package = {
        "index.js": """
            var Rope = require("./rope");
            const { whip } = require("./ends");
            exports = module.exports = make;
            /** Makes one. */
            function make() {}
            exports.Rope = Rope;
            exports.whip = whip;
            exports.fast = require("./compiled");
        """,
        "rope.js": "var Rope = module.exports = function () {};\nRope.prototype.cut = function (at) {};",
        "ends.js": "module.exports = { ...require('./more'), whip(end) {}, burn: () => {} };",
        "more.js": "module.exports = class { seal() {} }",
        "compiled.js": """
            exports.coil = void 0;
            var ends_1 = require("./ends");
            __exportStar(require("./ends"), exports);
            Object.defineProperty(exports, "coil", { enumerable: true, get: function () { return ends_1.burn; } });
        """,
    }
    server = serve({"app.js": 'import ropes from "ropes";'} | npm_package("ropes", "0.1.0", package))
    expected = {
        "ropes.Rope.cut": "ropes 0.1.0 rope.js:2",
        "ropes.whip": "ropes 0.1.0 ends.js:1",
        "ropes.fast.coil": "ropes 0.1.0 ends.js:1",
        "ropes.fast.burn": "ropes 0.1.0 ends.js:1",
        "ropes": "ropes 0.1.0 index.js:5",
    }
    assert {name: place(server, name) for name in expected} == expected


def test_file_path_decides_between_two_versions(serve):
    files = {"package.json": {"dependencies": {"absent": "^2"}}}
    for folder, version, at in (("old", "1.0.0", "old/node_modules"), ("new", "2.0.0", "node_modules")):
        files |= {f"{folder}/package.json": {}, f"{folder}/a.ts": 'import { tie } from "knots";\nimport "absent";'}
        files |= npm_package("knots", version, {"index.d.ts": "export function tie(): void"}, at)
    server = serve(files)
    assert [definition(server, "tie", filePath=f"{at}/a.ts")["version"] for at in ("old", "new")] == ["1.0.0", "2.0.0"]
    both = server.call("find_symbol", name="tie").data
    assert (both["definitionCount"], "filePath picks" in both["note"]) == (2, True)
    assert "absent ^2 is declared in package.json, but is not in node_modules" in note(server, "absent.thing")


@posix_only
def test_the_links_of_pnpm_are_followed(serve, project):
    store = "node_modules/.pnpm/{}/node_modules"
    files = {"a.ts": 'import { Knot } from "knots";'}
    knots = 'import { Rope } from "rope";\nexport class Knot extends Rope {}'
    files |= npm_package("knots", "1.0.0", {"index.d.ts": knots}, store.format("knots@1"))
    files |= npm_package("rope", "2.0.0", {"index.d.ts": "export class Rope { cut(): void }"}, store.format("rope@2"))
    server = serve(files)
    os.symlink(".pnpm/knots@1/node_modules/knots", project / "node_modules/knots")
    os.symlink("../../rope@2/node_modules/rope", project / store.format("knots@1") / "rope")
    assert place(server, "Knot.cut") == "rope 2.0.0 index.d.ts:1"
