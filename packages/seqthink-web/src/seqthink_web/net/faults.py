"""What can go wrong on the way to a reply, in words that a caller can act on."""

import ssl

import httpx

from seqthink_common.errors import ToolError
from seqthink_common.text import one_line


class NetworkError(ToolError):
    def __init__(self, message: str, *, sent: bool, transient: bool) -> None:
        super().__init__(message)
        self.sent = sent
        """Whether the server may have received the request."""
        self.transient = transient
        """Whether another attempt could go better."""


def network_error(error: Exception, place: str) -> NetworkError:
    """Word an error of httpx or of the system. `place` is the host, and the proxy if there is one."""
    causes = _causes(error)
    # The outer errors of httpx are often blank, and the innermost says what happened.
    messages = [str(cause) for cause in causes if str(cause)]
    reason = one_line(messages[-1], 200).rstrip(".") if messages else "timed out"
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        advice = "If its issuer is one to trust, the user can add it to the system's store or name it in SSL_CERT_FILE."
        return NetworkError(f"The certificate of {place} was rejected: {reason}. {advice}", sent=False, transient=False)
    if isinstance(error, httpx.ConnectTimeout):
        return NetworkError(f"Could not connect to {place}: timed out.", sent=False, transient=True)
    if isinstance(error, httpx.ConnectError | httpx.ProxyError):
        return NetworkError(f"Could not connect to {place}: {reason}.", sent=False, transient=True)
    return NetworkError(f"The connection to {place} broke: {reason}.", sent=True, transient=True)


def _causes(error: BaseException) -> list[BaseException]:
    """An error and those that led to it, outermost first."""
    chain = [error]
    while cause := chain[-1].__cause__ or chain[-1].__context__:
        chain.append(cause)
    return chain
