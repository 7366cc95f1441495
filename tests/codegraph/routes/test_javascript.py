def test_express_with_require(check_routes):
    files = {
        "app.js": r"""
            const express = require("express");
            const { list, show: one } = require("./users");
            const app = express();
            const BASE = process.env.BASE || "/api";
            app.get("env");
            app.use(express.json()).use("/public", express.static("public"));
            app.use(BASE, guard, require("./routes"));
            require("./legacy")(app);
            app.get(["/users", "/people"], guard, list);
            app.get("/users/:id(\\d+)/:tab?", [guard, one]);
            app.all(/^\/old\/(\d+)$/, function (req, res) {});  // => ANY /old/{}
            for (const [method, path] of [["put", "/a"], ["delete", "/b"]]) app[method](path, later);
            function later(req, res) {}  // => PUT /a, DELETE /b
        """,
        "users.js": """
            exports.list = wrap(async (req, res) => {});  // => GET /users, GET /people
            module.exports.show = function (req, res) {};  // => GET /users/{id}/{tab}
        """,
        "legacy.js": """
            module.exports = function (app) {
                const router = require("express").Router();
                router.post("/", (req, res) => {});  // => POST /legacy
                app.use("/legacy", router);
            };
        """,
        "routes/index.js": """
            const router = new (require("express").Router)();
            const books = require("./books");
            Object.entries({ books }).forEach(([name, routes]) => router.use(`/${name}`, routes));
            module.exports = router;
        """,
        "routes/books.js": """
            const { Router } = require("express");
            const controller = {
                read(req, res) {},  // => GET /api/books/{id}
                write: (req, res) => {},  // => PUT /api/books/{id}
            };
            const router = (module.exports = Router());
            router.route("/:id")
                .get(controller.read)
                .put(validate({}), controller.write);
        """,
    }
    handlers = {route.handler.name for route in check_routes(files).routes}
    assert handlers == {"(inline)", "later", "list", "show", "read", "write"}


def test_express_with_classes(check_routes):
    files = {
        "src/server.ts": """
            import App from "./app";
            import * as routes from "./routes";
            new App([new routes.UsersRoute()]).listen();
        """,
        "src/app.ts": """
            import express, { Application } from "express";
            enum Paths { Api = "/v2" }
            export default class App {
                private app: Application;
                constructor(routes: Routes[]) {
                    this.app = express();
                    this.mount(routes);
                }
                private mount(routes: Routes[]) {
                    routes.forEach((route) => { this.app.use(Paths.Api, route.router); });
                }
            }
        """,
        "src/routes/index.ts": 'export * from "./users";',
        "src/routes/users.ts": """
            import { Router } from "express";
            import { Users } from "../controllers";
            export class UsersRoute {
                public path = "/users";
                public router = Router();
                constructor(private readonly users: Users = container.get(Users)) { this.init(); }
                private init() {
                    this.router.get(`${this.path}{/:id}`, this.users.get);
                    this.router.post(this.path, this.users.create.bind(this.users));
                }
            }
        """,
        "src/controllers.ts": """
            class Users {
                get = async (req: Request) => {};  // => GET /v2/users/{id}
                async create(req: Request) {}  // => POST /v2/users
            }
            export { Users };
        """,
    }
    assert {route.handler.name for route in check_routes(files).routes} == {"Users.get", "Users.create"}


def test_nest(check_routes):
    files = {
        "src/main.ts": """
            import { RequestMethod, VersioningType } from "@nestjs/common";
            import { NestFactory } from "@nestjs/core";
            import { ConfigService } from "@nestjs/config";
            async function bootstrap() {
                const app = await NestFactory.create<Express>(AppModule);
                const config = app.get(ConfigService);
                app.setGlobalPrefix(config.get("http.prefix"), { exclude: [{ path: "health" }] });
                app.enableVersioning({ type: VersioningType.URI, defaultVersion: "1" });
            }
            bootstrap();
        """,
        "src/config/http.ts": 'export default registerAs("http", () => ({ prefix: process.env.PREFIX ?? "api" }));',
        "src/app.module.ts": """
            import { Module } from "@nestjs/common";
            import { RouterModule } from "@nestjs/core";
            import { Stats } from "./cats.controller";
            @Module({ controllers: [Stats] })
            class StatsModule {}
            @Module({ imports: [RouterModule.register([{ path: "admin", children: [StatsModule] }])] })
            export class AppModule {}
        """,
        "src/cats.controller.ts": """
            import { All, Controller, Delete, Get, Post, Version, VERSION_NEUTRAL } from "@nestjs/common";
            abstract class Crud {
                @Delete(":id") remove() {}  // => DELETE /api/v1/cats/{id}
            }
            @Controller("cats")
            export class Cats extends Crud {
                @Get()
                @Header("a", "b")
                all() {}  // => GET /api/v1/cats
                @Version(["2", "3"])
                @Post([":id"])
                create() {}  // => POST /api/v2/cats/{id}, POST /api/v3/cats/{id}
                helper() {}
            }
            @Controller({ path: "health", version: VERSION_NEUTRAL })
            export class Health {
                @Get() check() {}  // => GET /health
            }
            @Controller()
            export class Stats {
                @All("stats/*path") any() {}  // => ANY /api/v1/admin/stats/{path}
            }
        """,
    }
    check_routes(files)


def test_next(check_routes):
    files = {
        "web/next.config.mjs": 'const config = { basePath: "/shop" };\nexport default config;',
        "web/src/app/page.tsx": "export default function Home() { return <p/> }  // => GET /shop",
        "web/src/app/layout.tsx": "export default function Layout() {}",
        "web/src/app/(sales)/@modal/cart/[[...step]]/page.jsx": """
            const Cart = () => <p/>;  // => GET /shop/cart/{step}
            export default Cart;
        """,
        "web/src/app/_parts/page.tsx": "export default function Private() {}",
        "web/src/app/api/users/[id]/route.ts": """
            export async function GET() {}  // => GET /shop/api/users/{id}
            export const PUT = withAuth(async () => {});  // => PUT /shop/api/users/{id}
            export const dynamic = "force-static";
        """,
        "web/src/app/api/auth/[...all]/route.ts": """
            import NextAuth from "next-auth";
            const handler = NextAuth({});  // => GET /shop/api/auth/{all}, POST /shop/api/auth/{all}
            export { handler as GET, handler as POST };
        """,
        "web/src/pages/api/orders/index.js": "module.exports = (req, res) => {}  // => ANY /shop/api/orders",
        "web/src/pages/posts/[slug].tsx": "export default function Post() {}  // => GET /shop/posts/{slug}",
        "web/src/pages/_app.tsx": "export default function App() {}",
        "other/pages/about.tsx": "export default function NotNext() {}",
    }
    check_routes(files)


def test_express_mounts_that_cannot_be_followed(check_routes):
    files = {
        "app.ts": """
            import express = require("express");
            import * as all from "./all";
            const app = express();
            const guards = [auth];
            app.use(process.env.BASE_PATH, all.items.default);
            for (const file of readdirSync("routes")) app.use("/" + file, require(file));
            function add(...parts) { app.get(...parts); }
            const handlers = { ...all.shared };
            add("/spread", ...guards, handlers.shared);
        """,
        "all.ts": 'export * as items from "./items";\nexport { default as shared } from "./shared";',
        "shared.ts": "export default { shared(req) {} };  // => GET /spread",
        "items.ts": 'import { Router } from "express";\n'
        'export default Router().get("/items", (req) => {});  // => GET /items',
    }
    check_routes(files, gaps=["app.ts:5", "app.ts:6"])


def test_each_nest_application_has_its_own_prefix(check_routes):
    files = {}
    for name, set_up, path in (("a", 'app.setGlobalPrefix("first")', "/first/a"), ("b", "app.enableCors()", "/b")):
        files[f"apps/{name}/main.ts"] = f"""
            import {{ NestFactory }} from "@nestjs/core";
            NestFactory.create(Module).then(() => {{}});
            const app = await NestFactory.create(Module);
            {set_up};
        """
        files[f"apps/{name}/controller.ts"] = f"""
            import {{ Controller, Get }} from "@nestjs/common";
            @Controller("{name}") class Main {{ @Get() get() {{}} }}  // => GET {path}
        """
    check_routes(files)
