PROJECT = {"Web/Web.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web" />'}


def test_minimal_apis(check_routes):
    files = {
        "Web/Program.cs": """
            var builder = WebApplication.CreateBuilder(args);
            var app = builder.Build();
            app.MapGet("/",  // => GET /
                () => "Hello").WithName("home");
            var api = app.MapGroup(Routes.Api).RequireAuthorization();
            api.MapGroup("/todos").MapTodos().WithTags("todos");
            api.MapMethods($"/{nameof(Ping)}/{{n:int?}}", new[] { "HEAD", "OPTIONS" }, Ping);
            static string Ping() => "pong";  // => HEAD /api/Ping/{n}, OPTIONS /api/Ping/{n}
        """,
        "Web/Todos.cs": """
            namespace Web;
            static class Routes { public const string Api = "/api"; }
            public static class Todos {
                public static RouteGroupBuilder MapTodos(this RouteGroupBuilder group) {
                    group.MapPut("/{id}", Update);
                    group.MapDelete("{*rest}", Todos.Update);
                    return group;
                }
                static async Task<IResult> Update(int id) {}  // => PUT /api/todos/{id}, DELETE /api/todos/{rest}
            }
            class Health : IEndpoint {
                public void Add(IEndpointRouteBuilder routes) => routes.MapGet("health", () => 1);  // => GET /health
            }
        """,
    }
    check_routes(PROJECT | files)


def test_controllers(check_routes):
    files = {
        "Web/Startup.cs": """
            using Microsoft.AspNetCore.Builder;
            class Startup {
                void Configure(IApplicationBuilder app) {
                    options.Conventions.Add(new RouteTokenTransformerConvention(new SlugifyParameterTransformer()));
                    app.UseEndpoints(e => {
                        e.MapAreaControllerRoute("staff", "Staff", "office/{controller}/{action}");
                        e.MapControllerRoute("blog", "blog/{*slug}", new { controller = "Home", action = "Blog" });
                        e.MapControllerRoute(name: "default", pattern: "{controller=Home}/{action=Index}/{id?}");
                    });
                }
            }
        """,
        "Web/Controllers.cs": """
            namespace Web {
                [ApiController, Route("api/[controller]")]
                public abstract class Api : ControllerBase {}
                public partial class OrderLinesController : Api {
                    [HttpGet] public Task All() {}  // => GET /api/order-lines
                    [HttpGet("{id:int}", Name = "line")] public Task One() {}  // => GET /api/order-lines/{id}
                    [HttpPost, Route("[action]")] public Task SendBackAsync() {}  // => POST /api/order-lines/send-back
                    [AcceptVerbs("PUT")] [Route("~/lines")] public Task Put() {}  // => PUT /lines
                    [NonAction] public void Helper() {}
                    private void Hidden() {}
                }
                public class HomeController : Controller {
                    public View Index() {}  // => ANY /Home/Index/{id}, ANY /Home, ANY /
                    [HttpPost, ActionName("Blog")] public View Write() {}  // => POST /blog/{slug}, POST /Home/Blog/{id}
                }
                [Area("Staff")]
                public class ShiftsController : Controller {
                    public View Today() {}  // => ANY /office/Shifts/Today
                }
            }
        """,
        "Web/OrderLines.More.cs": """
            public partial class OrderLinesController {
                [HttpDelete("{id}")] public Task Drop() {}  // => DELETE /api/order-lines/{id}
            }
        """,
    }
    check_routes(PROJECT | files)


def test_razor_pages(check_routes):
    files = {
        "Web/Program.cs": "app.MapRazorPages();",
        "Web/Pages/Cart/Index.cshtml": '\ufeff@page "{handler?}"\n@model IndexModel',
        "Web/Pages/Cart/Index.cshtml.cs": """
            public class IndexModel : PageModel {
                public void OnGet() {}  // => GET /Cart, GET /Cart/Index
                public async Task OnPostClearAsync() {}  // => POST /Cart/Clear, POST /Cart/Index/Clear
            }
        """,
        "Web/Areas/Help/Pages/Topic.cshtml": '@page "{id:int}"',
        "Web/Areas/Help/Pages/Topic.cshtml.cs": "class Topic { public void OnGet() {} }  // => GET /Help/Topic/{id}",
        "Web/Pages/Terms.cshtml": '@page "/legal"',
        "Web/Pages/Terms.cshtml.cs": "class Terms { public void OnGet() {} }  // => GET /legal",
        "Web/Pages/_Layout.cshtml": "<html>",
    }
    check_routes(PROJECT | files)


def test_a_projects_own_way_to_map(check_routes):
    files = {
        "Web/Program.cs": """
            using static Web.Paths;
            var app = WebApplication.Create();
            foreach (var path in new string[] { Root, (string)"/b" + string.Empty }) app.MapGet(Get, path);
            void Get() {}  // => GET /a, GET /b
        """,
        "Web/Paths.cs": """
            namespace Web;
            static class Paths {
                public static string Root { get; } = "/a";
                public static void MapGet(this IEndpointRouteBuilder to, Delegate handler, string path = "") =>
                    to.MapGet(path, handler);
            }
        """,
        "Web/Login.cs": """
            class Endpoints {
                public class Login : EndpointBase { [HttpPost("login")] public void Handle() {} }  // => POST /login
            }
        """,
    }
    check_routes(PROJECT | files)
