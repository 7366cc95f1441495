"""Tells the operations who is calling."""

from seqthink_common.server.service import Call
from seqthink_core.operations.routing import Caller


def caller_of(call: Call) -> Caller:
    """What is remembered of the connection that made a call, with the chat that this call is from."""
    caller = call.connection.state(Caller)
    caller.shares_server = call.connection.shares_server
    caller.chat = call.chat
    return caller
