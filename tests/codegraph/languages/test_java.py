from tests.codegraph.languages.checks import likely_tests, marked, overview, references, relatives
from tests.codegraph.projects import imports

SHOP = {
    "src/main/java/shop/Item.java": "package shop;\npublic interface Item { int price(int count); }",
    "src/main/java/shop/Book.java": """
        package shop;
        public class Book implements Item {
            public Book() {}
            @Override public int price(int count) { return 1; }
            public int price(String code) { return price(1); } // yes
        }
    """,
    "src/main/java/app/Main.java": """
        package app;
        import java.util.*;
        import org.outside.log.Logger;
        import shop.*;
        public class Main {
            record Line(Book book) {}
            static <T extends Book> void use(T bound, List<Book> books, Map<String, Line> lines, Object any) {
                Item item;
                bound.price(1); // yes
                books.get(0).price("a");
                books.stream().forEach(book -> book.price(2)); // yes
                for (var line : lines.values()) line.book().price(3); // yes
                if (any instanceof Book book) book.price(books.size()); // yes
                item.price(1); // maybe
                new Logger().price(1);
            }
            public static void main(String[] words) {}
        }
    """,
    "src/test/java/shop/BookTest.java": "package shop;\nclass BookTest { void a() { new Book().price(1); } } // yes",
    "src/test/java/shop/MadeTest.java": "package shop;\nclass MadeTest { @Test void a() { new Book(); } }",
}


def test_calls_follow_types_and_overloads(serve, project):
    assert references(serve(SHOP), "shop.Book.price", line=4) == marked(project)


def test_the_overview_and_relatives(serve):
    server = serve(SHOP)
    assert overview(server) == (["src/main/java/app/Main.java"], ["org.outside.log"], None)
    assert relatives(server, "Item.price", "overriddenBy") == ["Book.price"]
    assert likely_tests(server, symbols=["Book.price"]) == ["src/test/java/shop/BookTest.java"]


def test_a_module_sees_its_own_class_before_a_namesake(serve):
    files = {
        f"{module}/src/{kind}/java/p/Util.java": "package p; class Util {}"
        for module, kind in (("a", "main"), ("b", "main"), ("a", "test"))
    }
    server = serve(files | {"a/src/main/java/p/Use.java": "package p; class Use { Util util; }"})
    assert imports(server, "Use.java") == ["a/src/main/java/p/Util.java"]


def test_a_class_takes_its_constructor_and_file_along(serve, mount, project):
    plan = serve(SHOP).call("plan_rename", name="Book", newName="Novel").data
    mount("shell").call("apply_patch", receipt=plan["receipt"])
    assert not [path for path in project.rglob("*.java") if "Book " in path.read_text() or path.name == "Book.java"]
    assert "public Novel() {}" in (project / "src/main/java/shop/Novel.java").read_text()


def test_an_overload_is_chosen_by_the_types_of_its_arguments(serve, project):
    source = """class Log {
            void put(long value) {}
            void put(String value) {}
            void put(Log... others) {}
            void put(Object first, Object second) {}
            void use(int small, Log log, Unknown unknown) {
                put(small); // yes
                put(small + 1L); // yes
                put("a" + small);
                put(log, log, log);
                put(new Log[] {log});
                put(small, small);
                put(unknown.get()); // maybe
            }
        }
    """
    assert references(serve({"Log.java": source}), "Log.put", line=2) == marked(project)
