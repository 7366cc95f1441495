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
    """`place` is the host, and the proxy if there is one."""
    causes = _causes(error)
    reason = one_line(next((str(cause) for cause in reversed(causes) if str(cause)), "timed out"), 200).rstrip(".")
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        advice = "If its issuer is one to trust, the user can add it to the system's store or name it in SSL_CERT_FILE."
        return NetworkError(f"The certificate of {place} was rejected: {reason}. {advice}", sent=False, transient=False)
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
        reason = "timed out" if isinstance(error, httpx.ConnectTimeout) else reason
        return NetworkError(f"Could not connect to {place}: {reason}.", sent=False, transient=True)
    return NetworkError(f"The connection to {place} broke: {reason}.", sent=True, transient=True)


def _causes(error: BaseException) -> list[BaseException]:
    """The outer errors of httpx are often blank, and the innermost says what happened."""
    chain = [error]
    while cause := chain[-1].__cause__ or chain[-1].__context__:
        chain.append(cause)
    return chain
