"""What the tests of each language ask."""

from tests.codegraph.projects import pages


def references(server, name, **arguments):
    """The lines that refer to a name, each with whether it is resolved."""
    replies = pages(server, "find_symbol", name=name, references=True, **arguments)
    return {
        (one["file"], one["line"]): one["resolved"] for reply in replies for one in reply.data.get("references", [])
    }


def marked(project):
    """The same, from the lines that end in a comment: `yes` for resolved, `maybe` for a match by name."""
    return {
        (path.relative_to(project).as_posix(), number): line.endswith("yes")
        for path in project.rglob("*.*")
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        if line.endswith((" yes", " maybe"))
    }


def relatives(server, name, key):
    definitions = server.call("find_symbol", name=name).data["definitions"]
    return sorted({one["name"] for definition in definitions for one in definition.get(key, [])})


def likely_tests(server, **arguments):
    reply = server.call("get_impact", **arguments).data
    return reply.get("tests", [])[: reply["likelyTestCount"]]


def renamed_lines(server, name, new, **arguments):
    plan = server.call("plan_rename", name=name, newName=new, **arguments).data
    assert plan["uncertain"] == []
    return [line[1:].strip() for line in plan["diff"].splitlines() if line[:1] == "+" and line[:3] != "+++"]


def overview(server):
    reply = server.call("get_project_graph_summary").data
    return reply.get("entryPoints"), list(reply.get("externalPackages", {})), reply.get("gaps")
