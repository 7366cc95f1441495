"""The HTML view in a real browser: as a file, and as an MCP App inside a small host page."""

import json
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.core.chat import Chat, tell_a_story
from tests.core.hooked import FAILS, PASSES, Hooked
from tests.harness import run_command

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
HOSTILE = '</script><img src=x onerror="document.title=1"><!-- $script ${x}'
DRAWS_APPS = {"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}}
HOST = """([html, params]) => {
  const frame = Object.assign(document.createElement("iframe"), { width: 760, height: 100, sandbox: "allow-scripts" });
  window.post = (message) => frame.contentWindow.postMessage({ jsonrpc: "2.0", ...message }, "*");
  addEventListener("message", ({ data }) => {
    if (data.method === "ui/initialize") post({ id: data.id, result: { hostContext: { theme: "dark" } } });
    if (data.method === "ui/notifications/initialized") post({ method: "ui/notifications/tool-result", params });
    if (data.method === "ui/notifications/size-changed") frame.height = data.params.height;
    if (data.id === "bye") document.title = "torn down";
  });
  frame.srcdoc = html;
  document.body.append(frame);
}"""

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-pings"]
    with sync_playwright() as playwright:
        environment = {"HOME": str(tmp_path_factory.mktemp("browser"))}
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet, env=environment)


@pytest.fixture
def page(browser):
    """Fails the test on any error in the page, and on any request that it makes."""
    faults = []
    with browser.new_context(offline=True) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.endswith("/session.html") or faults.append(request.url))
        yield page
    assert faults == []


@pytest.fixture
def show(page, cli, tmp_path):
    def show():
        (file := tmp_path / "session.html").write_text(cli("export", "--format", "html"), encoding="utf-8")
        page.goto(file.as_uri())

    return show


def background(scope):
    return scope.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")


def test_the_page_draws_the_story_and_answers_clicks_and_keys(chat, page, show):
    tell_a_story(chat)
    show()
    details = page.locator("#details")
    expect(page.locator("header")).to_contain_text("No test run")
    expect(page.locator("#edges .node")).to_have_count(12)
    expect(page.locator(".card.decision")).to_contain_text(["batching the tax calls"])
    expect(page.locator(".card.stale")).to_contain_text(["Add an index"])
    expect(page.locator(".card.stale")).to_contain_text("rejectedCache in Redis")
    expect(page.locator(".card.refuted")).to_contain_text("Queries take 4 ms")

    page.get_by_role("listbox").focus()
    for key in ("Home", "ArrowDown", "ArrowDown", "ArrowUp"):
        page.keyboard.press(key)
    expect(details).to_contain_text("rejected Cache in Redis")
    page.get_by_role("option").filter(has_text="Timed them properly").click()
    details.get_by_role("link", name="thought 8").click()
    expect(details).to_contain_text("no such receipt")
    page.locator(".card.refuted").press("Enter")
    expect(page.get_by_role("option", selected=True)).to_contain_text("Profiled a request")

    light = background(page)
    page.emulate_media(color_scheme="dark")
    assert background(page) != light


def test_links_and_addresses(chat, page, show):
    tell_a_story(chat)
    show()
    details, selected = page.locator("#details"), page.get_by_role("option", selected=True)
    page.get_by_label("Stale only").check()
    expect(page.get_by_role("option").filter(has_text="Tax lookups")).to_have_count(0)
    page.get_by_role("option").filter(has_text="It is the least work").click()
    details.get_by_role("link", name="A1").first.click()
    expect(selected).to_contain_text("Profiled a request")
    page.get_by_role("option").filter(has_text="superseded by").click()
    details.get_by_role("link", name="thought 9").click()
    page.reload()
    expect(selected).to_contain_text("Timed them properly")


def test_long_texts_are_found_and_shown_whole(chat, page, show, project):
    (project / "a.py").write_text("MAX = 3\n", encoding="utf-8")
    choice = "Keep the limit " + "and say why " * 17 + "in the log"
    chat.think("padding\n" * 200 + "A zebra (c++) hides here")
    chat.think("Then\n```\nif a:\n    b\n```", selectedOption=choice, evidence='Seen:\na.py:1 "MAX = 4" okapi')
    chat.think("padding\n" * 200)
    show()
    details = page.locator("#details")
    card = page.locator(".card.misquoted")
    expect(card).to_contain_text(choice)
    expect(page.get_by_role("option").nth(1)).to_contain_text("evidence misquoted")
    expect(page.locator("#findings")).to_contain_text("Only decisions that the model marked")

    page.keyboard.press("/")
    page.keyboard.type("ZEBRA (c++")
    expect(page.get_by_role("option")).to_contain_text(["zebra"])
    expect(details.locator("mark").first).to_be_in_viewport()
    page.get_by_role("searchbox").fill("okapi")
    expect(details).to_contain_text(choice)
    assert "Seen:\na.py" in details.inner_text()
    assert "monospace" in details.locator("code.block").evaluate("code => getComputedStyle(code).fontFamily")
    page.get_by_role("searchbox").fill("")
    page.get_by_role("option").first.click()
    details.evaluate("pane => pane.scrollTop = 500")
    page.get_by_role("option").last.click()
    assert details.evaluate("pane => pane.scrollTop") == 0


def test_a_narrow_screen(chat, page, show):
    tell_a_story(chat)
    page.set_viewport_size({"width": 420, "height": 800})
    show()
    expect(page.get_by_role("searchbox")).to_be_in_viewport()
    page.locator(".card.refuted").click()
    expect(page.locator("#details .text")).to_be_in_viewport()
    row = page.get_by_role("option").filter(has_text="An index is cheap")
    row.click()
    expect(row.locator(".tag.stale")).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") == 420


def test_activity_stands_among_the_thoughts(chat, page, show, project):
    hooked = Hooked("codex", project)
    hooked.ask("Raise the limit")
    hooked.edit("a.py", "MAX = 4")
    hooked.run("pytest", FAILS)
    hooked.stop("All tests pass.")
    show()
    rows = ["Raise the limit", "a.py", "1 failed", "claim not supported", "Sent back"]
    expect(page.get_by_role("option")).to_contain_text(rows)
    page.get_by_role("option").nth(2).click()
    expect(page.locator("#details")).to_contain_text("tests/test_a.py::test_limit")
    expect(page.locator(".card.failed")).to_contain_text("Open failurestests/test_a.py::test_limit")


class HookProcesses(Hooked):
    """Runs each hook as a client does."""

    def send(self, event, **fields):
        payload = {"session_id": self.chat, "cwd": str(self.project), "hook_event_name": event, **fields}
        answer = run_command("core", "hook", self.client, input=json.dumps(payload), check=True).stdout
        return json.loads(answer) if answer else None


def test_a_reviewer_sees_the_diffs_the_checks_and_every_command(page, show, project):
    for name, content in {"a.py": "return a + b\n", "old.py": "x\n", ".gitignore": ".env\n", ".env": "K=v\n"}.items():
        (project / name).write_text(content, encoding="utf-8")
    hooked = HookProcesses("claude-code", project)
    hooked.ask("Mend the sum")
    hooked.run("cat .env", "K=v")
    hooked.run("pytest", PASSES)
    hooked.run("ls nope", "No such file", code=2)
    (project / "old.py").unlink()
    hooked.run("rm old.py")
    hooked.edit("a.py", "return 42\n")
    for number in range(20):
        (project / f"part{number:02}.py").write_text("x\n" * 20 * number, encoding="utf-8")
    hooked.run("./split")
    hooked.stop("Done.")
    show()

    summary, details = page.locator("#summary"), page.locator("#details")
    expect(summary).to_contain_text("Mend the sum")
    expect(summary.locator(".check.outdated")).to_contain_text("out of date")
    expect(page.locator(".passed")).to_have_count(0)
    expect(page.locator("#diff-file-1 .line")).to_have_text(["@@ -1,1 +1,1 @@", "-return a + b", "+return 42"])
    commands = page.locator("li.command")
    expect(commands).to_contain_text(["cat .env", "out of date", "exit code 2", "rm old.py", "./split"])
    commands.first.click()
    expect(details).to_contain_text("withheld")
    commands.nth(2).click()
    details.get_by_text("Output").click()
    expect(details.get_by_text("No such file")).to_be_visible()

    expect(page.locator(".change", has_text="part19.py").locator(".diff")).to_have_count(0)
    summary.locator(".files").get_by_text("and 10 more").click()
    summary.get_by_role("link", name="part19.py").click()
    expect(page.locator(".change", has_text="part19.py").locator(".added").nth(1)).to_be_in_viewport()
    page.get_by_role("searchbox").fill("return 42")
    expect(page.locator(".change")).to_have_count(1)


def test_code_is_shown_as_typed(chat, page, show):
    typed = "Run ```rm -rf build``` and\n```c++\nint a;\n```\nthen echo `date` > __init__.py <b>x</b> \\* &amp;"
    chat.think(typed)
    show()
    text = page.locator("#details .text")
    expect(text.locator("code.block")).to_have_text(["rm -rf build", "int a;"])
    expect(text).to_contain_text("then echo `date` > __init__.py <b>x</b> \\* &amp;")


def test_back_search_and_addresses(chat, page, show):
    tell_a_story(chat)
    chat.server.call("summarize_history", startIndex=1, endIndex=3, summary="The start")
    chat.think("After the summary", 13, sessionId="story")
    show()
    details, selected = page.locator("#details"), page.get_by_role("option", selected=True)
    page.goto(page.url + "#thought-13")
    expect(selected).to_contain_text("After the summary")
    page.get_by_role("option").filter(has_text="Timed them properly").click()
    details.get_by_role("link", name="thought 8").click()
    page.go_back()
    expect(selected).to_contain_text("Timed them properly")

    page.get_by_role("searchbox").fill("A1")
    first_match = page.get_by_role("option").first.get_attribute("id")
    page.get_by_role("searchbox").press("Enter")
    expect(selected).to_have_id(first_match)
    page.get_by_role("searchbox").press("Enter")
    expect(selected).not_to_have_id(first_match)
    expect(page.get_by_role("option").filter(has_text="The start")).to_contain_text("stale: rests on A1")


def test_stale_only_keeps_a_stale_step_that_was_superseded(chat, page, show):
    chat.think("Guess", assumptions=["It is slow"])
    chat.think("Wrong", refutes=["A1"])
    chat.think("Better", revisesThought=1)
    show()
    page.get_by_label("Stale only").check()
    expect(page.get_by_role("option")).to_contain_text(["Guess"])


def test_a_decision_that_was_taken_back_says_so_on_its_row(chat, page, show):
    chat.think("Which store?", sessionId="store")
    chat.think("I'll go with SQLite.", sessionId="store")
    chat.stop("Scratch that. I'll go with Postgres.", sessionId="store")
    show()
    expect(page.get_by_role("option").nth(1)).to_contain_text("superseded by 3")
    page.get_by_role("option").nth(1).click()
    expect(page.locator("#details").get_by_role("link")).to_contain_text(["3"])


def test_text_stays_text(chat, page, show):
    chat.think(HOSTILE, assumptions=[HOSTILE], options=[HOSTILE, "b"], branchId=HOSTILE, sessionId=HOSTILE)
    chat.think(HOSTILE, selectedOption="b", refutes=["A1"], evidence=HOSTILE)
    show()
    expect(page.locator("h1")).to_have_text(HOSTILE)
    expect(page.locator("#details .text")).to_have_text(HOSTILE)
    expect(page.locator("img")).to_have_count(0)


def test_a_thousand_thoughts(chat, page, show):
    for number in range(1, 1001):
        side = (
            {"branchId": f"b{number // 10}", "branchFromThought": number // 10 * 10}
            if number % 10 > 7 < number // 2
            else {}
        )
        chat.think(number=number, **side)
    show()
    expect(page.get_by_role("option")).to_have_count(1000)
    expect(page.get_by_role("option").last).to_be_in_viewport()
    page.get_by_role("listbox").press("Home")
    expect(page.get_by_role("option").first).to_be_in_viewport()
    assert page.locator("#edges").bounding_box()["width"] < 100, "finished branches give their lanes back"


def test_the_app_draws_what_resume_returns(spawn, page, chat):
    server = spawn("core", capabilities=DRAWS_APPS)
    (tool,) = (tool for tool in server.tools() if "ui" in tool.get("_meta", {}))
    (resource,) = server.request("resources/read", uri=tool["_meta"]["ui"]["resourceUri"])["contents"]
    assert (tool["name"], resource["mimeType"]) == ("resume_thinking", "text/html;profile=mcp-app")
    page.evaluate(HOST, [resource["text"], server.call("resume_thinking").raw])
    app = page.frame_locator("iframe")
    expect(app.locator("#message")).to_contain_text("no thinking sessions")

    tell_a_story(Chat(server))
    page.evaluate(
        "params => post({method: 'ui/notifications/tool-result', params})", server.call("resume_thinking").raw
    )
    expect(app.get_by_role("option")).to_have_count(12)
    expect(page.locator("iframe")).to_have_attribute("height", "640")
    assert background(app) == "rgb(15, 18, 22)"
    page.evaluate("post({method: 'ui/notifications/host-context-changed', params: {theme: 'light'}})")
    expect(app.locator("html")).to_have_attribute("data-theme", "light")
    page.evaluate("post({id: 'bye', method: 'ui/resource-teardown'})")
    expect(page).to_have_title("torn down")
    assert "seqthink/session" not in chat.server.call("resume_thinking").raw.get("_meta", {})
