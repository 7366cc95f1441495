"""Patterns that find a secret, and the tokens that show by their form alone.

Every pattern takes linear time, since each repetition is either bounded or never gives back what it took.
"""

import re
from collections.abc import Iterator

Span = tuple[int, int]
"""The start and the end of a secret in a text."""


class Shape:
    """A pattern whose group `secret` is to be masked. It is tried only on a text that has one of its triggers."""

    def __init__(self, pattern: str, *triggers: str) -> None:
        self._pattern = pattern
        self._triggers = triggers

    def find(self, text: str, lower_text: str) -> Iterator[Span]:
        if any(trigger in lower_text for trigger in self._triggers):
            for match in re.finditer(self._pattern, text):
                yield match.span("secret")


# A word also starts after an escaped line break, as in JSON, and after a terminal's colour code.
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
# A name such as `sk-button-with-a-long-label` has no capital, no digit and no long run of letters.
_NOT_PLAIN_WORDS = r"(?=[a-z_-]{0,40}+[A-Z0-9]|[a-z]{20})"


def _token(prefixes: str, body: str) -> Shape:
    """A token that starts with one of the space-separated `prefixes`."""
    choices = "|".join(map(re.escape, prefixes.split()))
    return Shape(rf"{_WORD_START}(?P<secret>(?:{choices}){body})", *prefixes.lower().split())


TOKENS = (
    _token("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{16,}+"),
    _token("glpat- glrt- gldt- glptt-", r"[\w-]{16,}+"),
    _token("xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-", r"[\w-]{10,}+"),
    _token("sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9]{16,}+"),
    _token("sk-ant- sk-proj- GOCSPX- AGE-SECRET-KEY-", r"[\w-]{16,}+"),
    _token("sk- tvly- xai- pplx-", _NOT_PLAIN_WORDS + r"[\w-]{20,}+"),
    _token("hf_ npm_ gsk_ r8_ sbp_ shpat_ dop_v1_ lin_api_ ntn_", r"[A-Za-z0-9]{20,}+"),
    _token("pypi- dckr_pat_ hvs. ya29.", _NOT_PLAIN_WORDS + r"[\w-]{24,}+"),
    _token("AKIA ASIA", r"[A-Z0-9]{16}\b"),
    _token("AIza", r"[\w-]{30,}+"),
    _token("SG.", r"[\w-]{16,64}+\.[\w-]{16,}+"),
    Shape(rf"{_WORD_START}(?<![_-])(?P<secret>eyJ[\w-]{{8,}}+\.[\w-]{{8,}}+\.[\w-]*+)", "eyj"),  # A JSON Web Token.
    Shape(r"(?<!\d)(?P<secret>\d{8,10}:AA[\w-]{30,}+)", ":aa"),  # A Telegram bot's token.
    Shape(r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[\w/]{20,}+)", "hooks.slack.com"),
    Shape(r"/api/webhooks/\d++/(?P<secret>[\w-]{20,}+)", "/api/webhooks/"),
    Shape(r"://(?P<secret>[\w-]{20,}+)(?::x-oauth-basic|:)?@", "://"),
)
"""What these find is a secret wherever it stands."""
