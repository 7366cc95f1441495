from tests.codegraph.languages.checks import likely_tests, marked, overview, references, relatives, renamed_lines
from tests.codegraph.projects import imports, relationships

SHOP = {
    "Lib/Lib.csproj": "<Project />",
    "Lib/Order.cs": """
        namespace Shop.Orders;
        public interface IPriced { int Total(); }
        public partial class Order(int count) : IPriced { public Order? Next { get; set; } }
        public record Line(Order Order);
        public class Box<T> { public T Item; public int Total() => 0; }
        public class Box { }
        public class NoteAttribute : System.Attribute { }
    """,
    "Lib/Order.Total.cs": """
        namespace Shop.Orders {
            partial class Order {
                public int Total() => 1;
                public int Total(string currency, int digits = 2) => Total(); // yes
            }
            public static class Extensions { public static Order Copy(this Order order) => order; }
        }
    """,
    "App/App.csproj": '<Project><ProjectReference Include="..\\Lib\\Lib.csproj" /></Project>',
    "App/Usings.cs": "global using Shop.Orders;\nglobal using Outside.Json.Linq;",
    "App/Program.cs": """
        Order order = new(1);
        order?.Next?.Total(); // yes
        order.Total(currency: "EUR");
        order.Copy().Total(); // yes
        new Box<Order>().Item.Total(); // yes
        new Box<Order>().Total();
        [Note] class Use {
            async Task Run(Dictionary<string, Line> lines, Task<Order> later, object any, IPriced priced) {
                lines.Values.Select(line => line.Order.Total()); // yes
                if (lines.TryGetValue("a", out var found)) found.Order.Total(); // yes
                foreach (var pair in lines) pair.Value.Order.Total(); // yes
                (await later).Total(); // yes
                if (any is Order { Next: null } matched) matched.Total(); // yes
                _ = any switch { Line line => line.Order.Total(), _ => 0 }; // yes
                priced.Total(); // maybe
            }
        }
    """,
}


def test_calls_follow_types_in_modern_code(serve, project):
    assert references(serve(SHOP), "Shop.Orders.Order.Total", line=3) == marked(project)


def test_the_overview_and_relatives(serve):
    server = serve(SHOP)
    assert overview(server) == (["App/Program.cs"], ["Outside.Json"], None)
    assert relatives(server, "IPriced.Total", "overriddenBy") == ["Order.Total"]
    assert references(server, "NoteAttribute") == {("App/Program.cs", 7): True}


def test_a_partial_class_is_renamed_in_every_part(serve):
    server = serve({"a.cs": "partial class A { A() {} }", "b.cs": "partial class A { A other; }"})
    assert renamed_lines(server, "A", "B") == ["partial class B { B() {} }", "partial class B { B other; }"]


def test_a_use_in_a_skipped_branch_is_a_conditional_edge(serve):
    source = "class A {\n#if (FAST && !SAFE)\n  B b;\n#elif DEBUG\n#else\n  C c;\n#endif\n}"
    reply = relationships(serve({"a.cs": source, "b.cs": "class B {}", "c.cs": "class C {}"}), "a.cs")
    assert (reply["imports"], reply["conditional"]) == (["b.cs", "c.cs"], ["b.cs"])


def test_a_project_sees_only_what_it_references(serve):
    files = {
        "A/A.csproj": '<ProjectReference Include="../C/C.csproj"/><Using Include="N" />',
        "A/a.cs": "class A { Util u; }",
    }
    for name in "BC":
        files |= {f"{name}/{name}.csproj": "<Project />", f"{name}/Util.cs": "namespace N; class Util {}"}
    assert imports(serve(files), "a.cs") == ["C/Util.cs"]


def test_facts_are_tests(serve):
    files = {"A.cs": "class A { public void F() {} }", "Checks.cs": "class Checks { [Fact] void B() => new A().F(); }"}
    assert likely_tests(serve(files), symbols=["A.F"]) == ["Checks.cs"]
