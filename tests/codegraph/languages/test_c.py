import json

import pytest

from tests.codegraph.languages.checks import likely_tests, marked, overview, references, relatives
from tests.codegraph.projects import imports

LIBRARY = {
    "include/shop/shop.h": """
        #ifndef SHOP_H
        #define SHOP_H
        #include <string.h>
        #include <zlib.h>
        #ifdef __cplusplus
        extern "C" {
        #endif
        struct shop {
          SHOP_FIELDS
          int count;
        };
        SHOP_API int (total) (struct shop *shop);
        #define TWICE(shop) (2 * total(shop)) // maybe
        #ifdef __cplusplus
        }
        #endif
        #endif
    """,
    "src/string.h": "",
    "src/shop.c": '#include "shop/shop.h"\nint total(struct shop *shop) { return shop->count; }',
    "src/own.c": "static int total(void) { return 0; }\nint own(void) { return total(); }",
    "src/main.c": """
        #include <shop/shop.h>
        #if 0
        int main(void) {
        #else
        int main(int count, char **words) {
        #endif
            return total(cast(struct shop *, words)); // yes
        }
    """,
    "tests/test_total.c": '#include "shop/shop.h"\nUNUSED(static void check(void)) { total(0); } // yes',
    "tests/test_other.c": '#include "shop/shop.h"\nvoid other(void) {}',
}


def test_a_prototype_and_its_body_are_one_function(serve, project):
    server = serve(LIBRARY)
    assert references(server, "total", filePath="src/shop.c") == marked(project)
    assert references(server, "total", filePath="shop.h") == marked(project)


def test_an_edge_is_an_include(serve):
    server = serve(LIBRARY)
    assert imports(server, "main.c") == ["include/shop/shop.h"]
    assert imports(server, "shop.h") == []
    assert overview(server) == (["src/main.c"], ["zlib"], None)


def test_a_body_affects_those_that_include_its_prototype(serve):
    server = serve(LIBRARY)
    assert server.call("get_impact", files=["src/shop.c"]).data["testCount"] == 2
    assert likely_tests(server, files=["src/shop.c"], symbols=["total"]) == ["tests/test_total.c"]


def test_a_rename_covers_the_prototype_and_doubts_a_macros_body(serve):
    plan = serve(LIBRARY).call("plan_rename", name="total", newName="sum", filePath="src/shop.c").data
    assert plan["fileCount"] == 4
    assert [(place["file"], place["line"]) for place in plan["uncertain"]] == [("include/shop/shop.h", 13)]


@pytest.mark.parametrize("command", [{"command": 'cc -I "../far away" -c a.c'}, {"arguments": ["cc", "-I../far away"]}])
def test_the_compilation_database_gives_the_include_path(serve, project, command):
    database = json.dumps([{"directory": str(project / "build"), "file": "../src/a.c", **command}])
    files = {
        "src/a.c": "#include <b.h>",
        "src/near/b.h": "",
        "far away/b.h": "",
        "build/compile_commands.json": database,
    }
    assert imports(serve(files), "a.c") == ["far away/b.h"]


SHAPES = {
    "shape.h": """
        namespace geo {
        class GEO_API Shape {
         public:
          virtual int Scale(int by, bool round = true) LOCKS_EXCLUDED(mutex_);
          int Scale(const char* unit);
          class Part;
         private:
          int size_ GUARDED_BY(mutex_);
        };
        struct Square : Shape { int Scale(int by, bool round) override; };
        template <class T> struct Holder { T& Get(); };
        }
    """,
    "shape.cc": """
        #include "shape.h"
        namespace geo {
        int Shape::Scale(int by, bool round) { return by; }
        int Shape::Scale(const char* unit) { return Scale(1); } // yes
        class Shape::Part { void Scale(int) {} void Use() { Scale(1); } };
        }
    """,
    "shape_test.cc": """
        #include <memory>
        #include "shape.h"
        using namespace geo;
        TEST(Shapes, Grow) {
          auto owned = std::make_unique<geo::Shape>();
          owned->Scale(2); // yes
          owned->Scale("cm");
          std::map<int, Shape> shapes;
          for (auto& pair : shapes) pair.second.Scale(2); // yes
          Holder<Shape> holder(shapes);
          holder.Get().Scale(2); // yes
          static_cast<Shape*>(any)->Scale(2); // yes
          Square().Scale(2, true);
        }
    """,
}


def test_cpp_calls_follow_types_and_overloads(serve, project):
    server = serve(SHAPES)
    assert references(server, "geo::Shape::Scale", filePath="shape.cc", line=3) == marked(project)
    assert relatives(server, "Square::Scale", "overrides") == ["Shape.Scale"]
    assert likely_tests(server, symbols=["Shape::Scale"]) == ["shape_test.cc"]
