import pytest

from tests.codegraph.languages.checks import marked, references
from tests.codegraph.projects import relationships

SOURCES = {
    "a.php": "<?php class Cart {\n  function total($a) {\n    return 1;\n  }\n}\n$cart->total(); // maybe\n$total = 1;",
    "a.rb": "class Cart\n  def total(a)\n    return 1\n  end\nend\ncart.total # maybe",
    "a.kt": "class Cart {\n  fun total(a: Int): Int {\n    return 1\n  }\n}\nval a = cart.total() // maybe\n",
    "a.swift": "extension Cart {\n  func total(a: Int) -> Int {\n    return 1\n  }\n}\ncart.total() // maybe",
}


@pytest.mark.parametrize(
    ("path", "language"), [("a.php", "PHP"), ("a.rb", "Ruby"), ("a.kt", "Kotlin"), ("a.swift", "Swift")]
)
def test_there_are_definitions_and_every_reply_says_that_there_is_no_more(serve, project, path, language):
    server = serve({path: SOURCES[path]})
    reply = server.call("find_symbol", name="total").data
    assert [(one["name"], one["kind"], one["line"], one["endLine"]) for one in reply["definitions"]] == [
        ("Cart.total", "method", 2, 4)
    ]
    assert reply["gaps"] == {"languagesByNameOnly": {language: 1}}
    assert references(server, "total") == marked(project)
    assert server.call("search_code", pattern="return").data["matches"][0]["symbol"] == "Cart.total"
    assert "total" in server.call("get_repo_map").text
    assert "importers are unknown" in relationships(server, path)["warning"]
    assert server.call("get_impact", files=[path]).data["notGraphed"] == [path]
    assert "by name only" in server.refusal("plan_rename", name="total", newName="sum")
