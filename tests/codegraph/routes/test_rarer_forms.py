"""The less usual ways to declare a route that each framework allows."""


def test_flask_rules_that_only_name_their_endpoint(check_routes):
    files = {
        "app.py": """
            from flask import Flask
            app = Flask(__name__)
            app.add_url_rule("/", endpoint="index")
            @app.endpoint("index")
            def index(): pass  # => GET /
            @app.route("/old")
            def page(): pass  # => GET /old, GET /new
            app.add_url_rule("/new", endpoint="page")
            app.add_url_rule("/only-built", endpoint="elsewhere")
        """,
    }
    check_routes(files)


def test_flask_views_that_list_their_methods(check_routes):
    files = {
        "app.py": """
            from flask import Flask
            from flask.views import View
            app = Flask(__name__)
            class Form(View):
                methods = ["GET", "POST"]
                def dispatch_request(self): pass  # => GET /form, POST /form
            app.add_url_rule("/form", view_func=Form.as_view("form"))
        """,
    }
    check_routes(files)


def test_fastapi_routes_given_to_the_constructor(check_routes):
    files = {
        "app.py": """
            from fastapi import FastAPI
            from fastapi.routing import APIRoute
            from starlette.routing import Mount, Route
            def a(): pass  # => GET /a, POST /inner/b
            app = FastAPI(routes=[APIRoute("/a", a), Mount("/inner", routes=[Route("/b", a, methods=["POST"])])])
        """,
    }
    check_routes(files)


def test_fastapi_websocket_routes(check_routes):
    files = {
        "app.py": """
            from fastapi import FastAPI
            app = FastAPI()
            @app.websocket_route("/ws")
            async def a(ws): pass  # => GET /ws
            async def b(ws): pass  # => GET /b
            app.add_websocket_route("/b", b)
            @app.trace("/t")
            def t(): pass  # => TRACE /t
        """,
    }
    check_routes(files)


def test_fastapi_applications_own_router(check_routes):
    files = {
        "app.py": """
            from fastapi import FastAPI, APIRouter
            app = FastAPI()
            r = APIRouter()
            @r.get("/a")
            def a(): pass  # => GET /v1/a
            app.router.include_router(r, prefix="/v1")
            @app.router.get("/b")
            def b(): pass  # => GET /b
        """,
    }
    check_routes(files)


def test_express_middleware_for_all_methods_comes_after_the_handler(check_routes):
    files = {
        "app.js": """
            const app = require("express")();
            app.route("/events")
              .all((req, res, next) => { next(); })  // => ANY /events
              .get((req, res) => {});  // => GET /events
        """,
    }
    assert [route.method for route in check_routes(files).routes] == ["GET", "ANY"]


def test_express_error_handlers_are_not_the_handler(check_routes):
    files = {
        "app.js": """
            const app = require("express")();
            function show(req, res) {}  // => GET /a
            function failed(err, req, res, next) {}
            app.get("/a", show, failed);
        """,
    }
    check_routes(files)


def test_express_loops_over_keys_and_values(check_routes):
    files = {
        "app.js": """
            const app = require("express")();
            const routes = { "/a": a };
            function a(req, res) {}  // => GET /a, POST /a
            for (const path in routes) app.get(path, routes[path]);
            Object.keys(routes).forEach((path) => app.post(path, routes[path]));
            Object.values({ b: "/b" }).forEach((path) => app.put(path, () => {}));  // => PUT /b
        """,
    }
    check_routes(files)


def test_next_handlers_exported_by_destructuring(check_routes):
    files = {
        "next.config.js": "module.exports = {}",
        "app/api/auth/[...a]/route.ts": """
            import { handlers } from "lib";
            export const { GET, POST } = handlers;  // => GET /api/auth/{a}, POST /api/auth/{a}
        """,
    }
    check_routes(files)


def test_next_intercepting_and_escaped_folders(check_routes):
    files = {
        "next.config.js": "module.exports = {}",
        "app/feed/(..)photo/[id]/page.tsx": "export default function M() {}",
        "app/photo/[id]/page.tsx": "export default function P() {}  // => GET /photo/{id}",
        "app/%5Fx/page.tsx": "export default function P() {}  // => GET /_x",
    }
    check_routes(files)


def test_spring_exchange_annotations(check_routes):
    files = {
        "src/main/java/shop/Web.java": """
            import org.springframework.web.bind.annotation.*;
            @HttpExchange("/persons")
            interface Api { @GetExchange("/{id}") Person get(long id); }
            @RestController
            class Web implements Api {
                public Person get(long id) {}  // => GET /persons/{id}
            }
        """,
    }
    check_routes(files)


def test_spring_composed_mappings(check_routes):
    files = {
        "src/main/java/shop/Web.java": """
            import org.springframework.web.bind.annotation.*;
            @RequestMapping(method = RequestMethod.GET) @interface GetJson { String[] value(); }
            @RestController
            class Web {
                @GetJson("/a") void a() {}  // => GET /a
            }
        """,
    }
    check_routes(files)


def test_spring_prefixes_set_by_code_are_a_gap(check_routes):
    files = {
        "src/main/java/shop/Web.java": """
            import org.springframework.web.bind.annotation.*;
            @Configuration
            class Config implements WebMvcConfigurer {
                public void configurePathMatch(PathMatchConfigurer c) {
                    c.addPathPrefix("/api", HandlerTypePredicate.forAnnotation(RestController.class));
                }
            }
            @RestController
            class Web {
                @GetMapping("/a") void a() {}  // => GET /a
            }
        """,
    }
    (route,) = check_routes(files, gaps=["src/main/java/shop/Web.java:5"]).routes
    assert route.pattern.is_open


def test_spring_router_functions_are_a_gap(check_routes):
    files = {
        "src/main/java/shop/Web.java": """
            import org.springframework.web.bind.annotation.*;
            import static org.springframework.web.servlet.function.RouterFunctions.route;
            @Configuration
            class Web {
                @Bean RouterFunction<ServerResponse> r() { return route().GET("/a", this::a).build(); }
                ServerResponse a(ServerRequest r) {}
            }
        """,
    }
    check_routes(files, gaps=["src/main/java/shop/Web.java:5"])


def test_aspnet_fallback(check_routes):
    files = {
        "Web/Web.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web" />',
        "Web/Program.cs": """
            var app = WebApplication.Create();
            app.MapFallback(() => "none");  // => ANY /{*}
        """,
    }
    check_routes(files)


def test_aspnet_branches(check_routes):
    files = {
        "Web/Web.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web" />',
        "Web/Program.cs": """
            var app = WebApplication.Create();
            app.Map("/branch", branch => { branch.UseEndpoints(e => {
                e.MapGet("/a", () => 1);  // => GET /branch/a
            }); });
        """,
    }
    check_routes(files)


def test_go_mux_made_without_its_constructor(check_routes):
    files = {
        "go.mod": "module example.com/shop\n",
        "main.go": """
            package main
            import "net/http"
            func main() {
                var mux http.ServeMux
                mux.HandleFunc("/a", a)
                m := new(http.ServeMux)
                m.HandleFunc("/b", a)
                http.Handle("/t", http.TimeoutHandler(http.HandlerFunc(a), 1, "slow"))
            }
            func a(w W, r *R) {}  // => ANY /a, ANY /b, ANY /t
        """,
    }
    check_routes(files)


def test_chi_patterns_with_a_method(check_routes):
    files = {
        "go.mod": "module example.com/shop\n",
        "main.go": """
            package main
            import "github.com/go-chi/chi/v5"
            func main() {
                r := chi.NewRouter()
                r.HandleFunc("GET /a", a)
                r.HandleFunc("/b", b)
            }
            func a(w W, r *R) {}  // => GET /a
            func b(w W, r *R) {}  // => ANY /b
        """,
    }
    check_routes(files)
