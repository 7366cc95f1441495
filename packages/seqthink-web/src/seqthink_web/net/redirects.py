"""What a request becomes at a redirect. Headers, and so credentials, never leave the origin they were meant for."""

import base64
from dataclasses import replace

from seqthink_common.errors import ToolError
from seqthink_web.net.messages import Head, Request
from seqthink_web.net.urls import origin_of, parse_url


def redirected(request: Request, head: Head) -> Request:
    """The request to send next, after the redirect `head`. Raises ToolError."""
    url = parse_url(head.headers["location"], request.url).copy_with(username="", password="")
    request = replace(request, url=url)
    if origin_of(url) != origin_of(head.url):
        if request.to_provider:
            raise ToolError(f"It leads to {origin_of(url)}, and a search never leaves the configured address.")
        request = replace(request, headers={})
    if _turns_into_get(request.method, head.status):
        headers = {name: value for name, value in request.headers.items() if not name.lower().startswith("content-")}
        request = replace(request, method="GET", body=None, headers=headers)
    return request


def with_basic_authorization(request: Request) -> Request:
    """Move credentials from the address into a header, which then stays at its origin like any other."""
    url = request.url
    if not url.userinfo:
        return request
    token = base64.b64encode(f"{url.username}:{url.password}".encode()).decode()
    headers = {"Authorization": f"Basic {token}", **request.headers}
    return replace(request, url=url.copy_with(username="", password=""), headers=headers)


def _turns_into_get(method: str, status: int) -> bool:
    """The rule that browsers follow."""
    if status == 303:
        return method != "HEAD"
    return status in (301, 302) and method == "POST"
