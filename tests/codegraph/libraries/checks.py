SITE = ".venv/lib/python3.12/site-packages"


def distribution(name, version, files, site=SITE, metadata=""):
    """The files of an installed Python distribution."""
    about = f"{name.replace('-', '_')}-{version}.dist-info"
    files = files | {
        f"{about}/METADATA": f"Name: {name}\nVersion: {version}\n{metadata}",
        f"{about}/RECORD": "".join(f"{path},,\n" for path in [*files, "../../../bin/tool"]),
    }
    return {f"{site}/{path}": text for path, text in files.items()} | {f"{site.partition('/lib/')[0]}/pyvenv.cfg": ""}


def npm_package(name, version, files, at="node_modules", **manifest):
    files = files | {"package.json": {"name": name, "version": version, **manifest}}
    return {f"{at}/{name}/{path}": text for path, text in files.items()}


def definition(server, name, **arguments):
    reply = server.call("find_symbol", name=name, **arguments).data
    assert reply["definitionCount"] == 1, reply
    return reply["definitions"][0]


def place(server, name, **arguments):
    """Such as `knots 1.0 bowline.py:3`."""
    found = definition(server, name, **arguments)
    return f"{found['package']} {found['version']} {found['file'].rpartition('/')[2]}:{found['line']}"


def note(server, name, **arguments):
    reply = server.call("find_symbol", name=name, **arguments).data
    assert reply["definitionCount"] == 0, reply
    return reply["note"]


def uses(server, name):
    references = server.call("find_symbol", name=name, references=True).data["references"]
    return [(reference["line"], reference["resolved"]) for reference in references]
