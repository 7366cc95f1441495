MODULE = {"go.mod": "module example.com/shop\n"}


def test_net_http(check_routes):
    files = {
        "main.go": """
            package main
            import (
                "net/http"
                "example.com/shop/user-api"
            )
            func main() {
                mux := http.NewServeMux()
                mux.HandleFunc("GET /{$}", home)
                mux.Handle("example.com/files/{path...}", logged(http.HandlerFunc(files)))
                mux.Handle("/static/", http.FileServer(http.Dir(".")))
                mux.Handle(prefix+"/", http.StripPrefix(prefix, logged(userapi.New().Routes())))
                mux.Handle("POST /count", &counter{})
                http.HandleFunc("/debug/", func(w http.ResponseWriter, r *http.Request) {})  // => ANY /debug/
            }
        """,
        "handlers.go": """
            package main
            import "net/http"
            const prefix = "/api"
            type counter struct{}
            func (c *counter) ServeHTTP(w http.ResponseWriter, r *http.Request) {}  // => POST /count
            func home(w http.ResponseWriter, r *http.Request) {}  // => GET /
            func files(w http.ResponseWriter, r *http.Request) {}  // => ANY /files/{path}
            func logged(next http.Handler) http.Handler {
                return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(w, r) })
            }
        """,
        "user-api/api.go": """
            package userapi
            import "net/http"
            type API struct{ mux *http.ServeMux }
            func New() *API { return &API{mux: http.NewServeMux()} }
            func (a *API) Routes() http.Handler {
                a.mux.Handle(http.MethodDelete+" /users/{id}", a.remove())
                return a.mux
            }
            func (a *API) remove() http.HandlerFunc {  // => DELETE /api/users/{id}
                return func(w http.ResponseWriter, r *http.Request) {}
            }
        """,
    }
    check_routes(MODULE | files)


def test_chi(check_routes):
    files = {
        "main.go": """
            package main
            import "github.com/go-chi/chi/v5"
            type todos struct{}
            func (t todos) Routes() chi.Router {
                r := chi.NewRouter()
                r.Get("/", t.List)
                return r
            }
            func (t todos) List(w W, r *R) {}  // => GET /todos
            func articles(r chi.Router) {
                r.With(paginate).Get("/{month}-{day:[0-9]{2}}", search)
                r.Route("/{id}", func(r chi.Router) {
                    r.Use(loaded)
                    r.Method("PUT", "/", search)
                })
            }
            func search(w W, r *R) {}  // => GET /articles/{month}-{day}, PUT /articles/{id}, POST /admin/{*}
            func main() {
                r := chi.NewRouter()
                r.Route("/articles", articles)
                r.Mount("/todos", todos{}.Routes())
                r.Group(func(r chi.Router) { r.Post("/admin/*", search) })
            }
        """
    }
    check_routes(MODULE | files)


def test_gin(check_routes):
    files = {
        "api/users.go": """
            package api
            import "github.com/gin-gonic/gin"
            type Handlers interface{ Drop(c *gin.Context) }
            type users struct{}
            func (users) Drop(c *gin.Context) {}  // => DELETE /v1/users/{id}
            func Register(group *gin.RouterGroup, handlers Handlers) {
                group.DELETE("/:id", auth(), handlers.Drop)
                group.Match([]string{"GET", "HEAD"}, "", list)
            }
            func list(c *gin.Context) {}  // => GET /v1/users, HEAD /v1/users
        """,
        "main.go": """
            package main
            import (
                "net/http"
                "github.com/gin-gonic/gin"
                "example.com/shop/api"
            )
            type Server struct{ *gin.Engine }
            func (s *Server) setUp() {
                v1 := s.Group("/v1").Use(auth())
                {
                    api.Register(v1.Group("users"), nil)
                    v1.Handle(http.MethodPut, "/files/*name", upload)
                }
            }
            func upload(c *gin.Context) {}  // => PUT /v1/files/{name}
        """,
    }
    check_routes(MODULE | files)


def test_gorilla(check_routes):
    files = {
        "main.go": """
            package main
            import "github.com/gorilla/mux"
            type route struct {
                method, path string
                handler      http.HandlerFunc
            }
            var routes = []route{{"POST", "/orders", order}, {method: "PUT", path: "/orders/{id}", handler: order}}
            func order(w W, r *R) {}  // => POST /api/orders, PUT /api/orders/{id}
            func product(w W, r *R) {}  // => GET /api/products/{id}, HEAD /api/products/{id}
            func assets(w W, r *R) {}  // => ANY /assets/{*}
            func main() {
                r := mux.NewRouter().StrictSlash(true)
                api := r.PathPrefix("/api").Subrouter()
                api.HandleFunc("/products/{id:[0-9]+}", product).Methods("GET", "HEAD").Name("product")
                for _, route := range routes {
                    api.Methods(route.method).Path(route.path).Handler(route.handler)
                }
                r.PathPrefix("/assets/").HandlerFunc(assets)
            }
        """
    }
    assert "product" in {route.name for route in check_routes(MODULE | files).routes}


def test_a_router_that_is_mounted_by_unknown_code_may_have_any_prefix(check_routes):
    files = {
        "main.go": """
            package main
            import (
                "github.com/go-chi/chi"
                . "example.com/shop/paths"
            )
            type server struct{}
            func (s *server) list(w W, r *R) {}  // => GET /first, GET /second, GET /plugged
            func add(r chi.Router, paths ...string) {
                for _, path := range paths { r.Get(path, new(server).list) }
            }
            func plugin() {
                chi.NewRouter().Get("/plugged", (&server{}).list)
            }
            func main() {
                r := chi.NewRouter()
                add(r, append([]string{First}, Named["second"])...)
                r.Mount("/plugins", load())
            }
        """,
        "paths/paths.go": 'package paths\nconst First = "/first"\nvar Named = map[string]string{"second": "/second"}',
    }
    table = check_routes(MODULE | files, gaps=["main.go:17"])
    assert [str(route.pattern) for route in table.routes if route.pattern.is_open] == ["/plugged"]
