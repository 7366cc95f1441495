"""Output is stored with its secrets masked, and the model's true quotation of it still verifies."""

import pytest

from tests.core.chat import Chat
from tests.core.hooked import printing

SECRET = "hunter2x9Qz7"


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
    (entry,) = chat.think("Seen.", evidence=f'{ran.receipt} "{quotation}"')["evidence"]
    assert entry["status"] == status
    assert SECRET not in entry["summary"]
