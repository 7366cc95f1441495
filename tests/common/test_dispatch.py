"""What every call gets: a deadline, errors without tracebacks or secrets, and a receipt."""

import asyncio
import contextlib

import pytest

from seqthink_common.cli.main import parse_command_line
from seqthink_common.errors import ToolError
from seqthink_common.receipts.ledger import Ledger
from seqthink_common.receipts.observation import Observation
from seqthink_common.server.arguments import Arguments
from seqthink_common.server.dispatch import Dispatcher
from seqthink_common.server.program import Program
from seqthink_common.server.replies import DataReply, TextReply
from seqthink_common.server.service import READS_LOCALLY, Call, Connection, Service, Tool

TOKEN = "a-long-and-private-token-value"


class Nothing(Arguments):
    pass


def settings_for(program, *flags):
    return parse_command_line(program, ["--token", TOKEN, *flags])[0]


def dispatch(run, *flags, **arguments):
    program = Program("sample", "", lambda settings: Service([Tool("tool", "", Nothing, run, READS_LOCALLY)]))

    async def call():
        dispatcher = Dispatcher(program, settings_for(program, *flags))
        try:
            return await dispatcher.call("tool", arguments, Call(Connection()))
        finally:
            await dispatcher.close()

    return asyncio.run(call())


def test_a_call_that_never_ends_is_answered(monkeypatch):
    async def wait(arguments, call):
        await asyncio.Event().wait()

    monkeypatch.setattr("seqthink_common.server.dispatch.CALL_SECONDS", 0.01)
    reply = dispatch(wait)
    assert reply.is_error
    assert "did not finish within" in reply.text


@pytest.mark.parametrize("kind", [KeyError, TimeoutError])
def test_a_bug_is_logged_and_not_shown(caplog, kind):
    def crash(arguments, call):
        raise kind("inner detail")

    reply = dispatch(crash)
    assert (reply.is_error, "because of a bug" in reply.text, "inner detail" in reply.text) == (True, True, False)
    assert "inner detail" in caplog.text


def test_an_error_is_bounded_and_holds_no_secret():
    def refuse(arguments, call):
        raise ToolError(f"Bad {TOKEN} " + "x" * 100_000)

    text = dispatch(refuse).text
    assert text.startswith("Bad [secret] x")
    assert len(text) < 20_000


def test_an_unknown_argument_is_noted():
    assert dispatch(lambda arguments, call: TextReply("ok"), odd=1).notes == ["Unknown argument odd. It was ignored."]


def test_a_receipt_holds_data_as_it_was_sent_and_as_it_reads():
    def observe(arguments, call):
        return DataReply({"lines": ['say("hi")']}, observed=Observation("subject", "done"))

    assert "receipt" not in dispatch(observe, "--receipts", "off").data
    receipt = dispatch(observe).data["receipt"]
    with contextlib.closing(Ledger(settings_for(Program("sample", "", Service)).home)) as ledger:
        assert ledger.find(receipt).shown == '{"lines":["say(\\"hi\\")"]}\nsay("hi")'
