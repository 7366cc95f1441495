"""Stand-ins for the search providers. Each enforces the limits that its provider documents."""

from datetime import datetime

from tests.web.mocks import Reply

KEY = "key-0123456789"
NOTHING = "zzqx"
"""A query without hits."""
AVAILABLE = 23


def _numbers(query, start, count):
    return range(0) if NOTHING in query else range(start, min(start + count, AVAILABLE))


def _url(number):
    return f"https://docs.example.org/{number}"


def brave_error(status, code, **headers):
    return Reply({"type": "ErrorResponse", "error": {"status": status, "code": code, "detail": code}}, status, headers)


def brave(seen):
    given = seen.parameters
    if seen.headers["X-Subscription-Token"] != KEY:
        return brave_error(422, "SUBSCRIPTION_TOKEN_INVALID")
    query, count = given["q"], int(given.get("count", 20))
    is_valid = 0 < len(query) <= 400 and len(query.split()) <= 50 and 1 <= count <= 20 and seen.method == "GET"
    if not is_valid or given.get("freshness", "pd") not in ("pd", "pw", "pm", "py"):
        return brave_error(422, "VALIDATION")
    results = [
        {
            "title": f"Title {n}",
            "url": _url(n),
            "description": "a <strong>Vec</strong>&lt;T&gt;",
            "page_age": "2026-12-22T08:15:00",
        }
        for n in _numbers(query, 0, count)
    ]
    return Reply({"type": "search", "query": {"original": query}} | ({"web": {"results": results}} if results else {}))


def exa(seen):
    given = seen.json
    if seen.headers["x-api-key"] != KEY:
        return Reply({"error": f"Key {seen.headers['x-api-key']} not recognised.", "tag": "INVALID_API_KEY"}, 401)
    if (
        None in given.values()
        or not 1 <= given["numResults"] <= 100
        or seen.headers["Content-Type"] != "application/json"
    ):
        return Reply({"error": "Bad body.", "tag": "INVALID_REQUEST_BODY"}, 400)
    datetime.fromisoformat(given.get("startPublishedDate", "2026-01-01"))
    extra = {"highlights": ["a Vec<T>"]} if given.get("contents", {}).get("highlights") else {}
    results = [
        {"title": f"Title {n}", "url": _url(n), "publishedDate": "2026-12-22T00:00:00.000Z", "author": None, **extra}
        for n in _numbers(given["query"], 0, given["numResults"])
    ]
    return Reply({"results": results})


def google_error(status, reason, message):
    return Reply({"error": {"code": status, "message": message, "errors": [{"reason": reason}]}}, status)


def google(seen):
    given = seen.parameters
    count, start = int(given.get("num", 10)), int(given.get("start", 1))
    if (
        given["key"] != KEY
        or given["cx"] != "engine"
        or not 1 <= count <= 10
        or start + count > 100
        or "" in given.values()
    ):
        return google_error(400, "badRequest", "Request contains an invalid argument.")
    pagemap = {"metatags": [{"article:published_time": "2026-12-22T08:15:00Z"}]}
    items = [
        {"title": f"Title {n}", "link": _url(n), "snippet": "a\nVec<T>", "pagemap": pagemap}
        for n in _numbers(given["q"], start - 1, count)
    ]
    queries = {"nextPage": [{"startIndex": start + count}]} if items and start + count <= AVAILABLE else {}
    return Reply({"queries": queries} | ({"items": items} if items else {}))


def tavily(seen):
    given, bearer = seen.json, seen.headers["Authorization"]
    if bearer != f"Bearer {KEY}" and (bearer or seen.headers["X-Tavily-Access-Mode"] != "keyless"):
        return Reply({"detail": {"error": "Unauthorized."}}, 401)
    is_valid = len(given["query"]) <= 400 and 0 <= given["max_results"] <= 20 and None not in given.values()
    if not is_valid or given.get("time_range", "day") not in ("day", "week", "month", "year"):
        return Reply({"detail": {"error": "Bad request."}}, 400)
    results = [
        {
            "title": f"Title {n}",
            "url": _url(n),
            "content": "a Vec<T>",
            "published_date": "Tue, 22 Dec 2026 08:15:00 GMT",
        }
        for n in _numbers(given["query"], 0, given["max_results"])
    ]
    return Reply({"results": results, "answer": None})


def searxng(seen):
    given = seen.parameters
    if given.get("format") != "json":
        return Reply("Forbidden", 403)
    if not given["q"] or given.get("time_range", "day") not in ("day", "week", "month", "year"):
        return Reply({"error": "Invalid value"}, 400)
    results = [  # Its pages overlap, as the engines behind it do.
        {"title": f"Title {n}", "url": _url(n), "content": "a Vec<T>", "publishedDate": "2026-12-22T08:15:00"}
        for n in _numbers(given["q"], 8 * (int(given["pageno"]) - 1), 10)
    ]
    return Reply({"results": results, "unresponsive_engines": []})


# For each: its path, its stand-in, and the variables that configure it besides its address.
PROVIDERS = {
    "brave": ("/res/v1/web/search", brave, {"BRAVE_API_KEY": KEY}),
    "exa": ("/search", exa, {"EXA_API_KEY": KEY}),
    "google": ("/customsearch/v1", google, {"GOOGLE_SEARCH_API_KEY": KEY, "GOOGLE_SEARCH_CX": "engine"}),
    "tavily": ("/search", tavily, {"TAVILY_API_KEY": KEY}),
    "searxng": ("/search", searxng, {}),
}
