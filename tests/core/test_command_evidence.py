"""Evidence from commands: output that is stored masked, and changes that are partly this work's own."""

import re
import time

import pytest

from tests.core.chat import Chat, warnings
from tests.core.hooked import printing
from tests.harness import posix_commands

SECRET = "hunter2x9Qz7"


@posix_commands
@pytest.mark.parametrize(
    ("quotation", "status"),
    [
        (f"login with DB_PASSWORD={SECRET} was refused", "verified"),
        (f"{SECRET} was refused", "verified"),
        ("was refused", "verified"),
        (f"login with DB_PASSWORD={SECRET} was accepted", "misquoted"),
    ],
)
def test_a_quotation_of_masked_output(mount, quotation, status):
    shell, chat = mount("shell", "--sandbox", "off"), Chat(mount("core"))
    ran = shell.call("shell_execute", command=printing(f"login with DB_PASSWORD={SECRET} was refused"))
    receipt = re.search(r"ev_\w+", ran.notes)[0]
    (entry,) = chat.think("Seen.", evidence=f'{receipt} "{quotation}"')["evidence"]
    assert entry["status"] == status
    assert SECRET not in entry["summary"]


@posix_commands
@pytest.mark.parametrize(("own_names", "is_news"), [("abcd", True), ("abcde", False)])
def test_a_change_by_someone_else_is_news_among_any_number_of_own_edits(mount, project, own_names, is_news):
    for name in "abcde":
        (project / f"{name}, old.py").write_text("x = 1\n", encoding="utf-8")
    shell, chat = mount("shell", "--sandbox", "off"), Chat(mount("core"))
    chat.think("Start.")
    chat.think("Seen.", evidence=re.search(r"ev_\w+", shell.call("shell_execute", command="echo seen").notes)[0])
    if is_news:
        time.sleep(0.05)  # A file's time is coarser than the clock.
        (project / "e, old.py").write_text("theirs = 1\n", encoding="utf-8")
    for name in own_names:
        shell.call("edit_file", path=f"{name}, old.py", edits=[{"oldText": "1", "newText": "2"}])
    assert ("outdated_evidence" in warnings(chat.think("Done.", nextThoughtNeeded=False))) == is_news
