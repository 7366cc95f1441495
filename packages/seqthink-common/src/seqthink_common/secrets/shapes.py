"""Secrets that show by their form: tokens with a known prefix, and the places in URLs, headers and commands.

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
WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=[\[;]\dm)|(?<=[\[;]\d\dm))"
# A name such as `sk-button-with-a-long-label` has no capital, no digit and no long run of letters.
_NOT_PLAIN_WORDS = r"(?=[a-z_-]{0,40}+[A-Z0-9]|[a-z]{20})"
_QUOTED_OR_WORD = r"""["']?(?P<secret>(?<=")[^"\n]++|(?<=')[^'\n]++|[^\s"'`;|&-][^\s"'`;|&]*+)"""
_SAME_COMMAND = r"\b[^\n|;&]{0,300}?"


def _token(prefixes: str, body: str) -> Shape:
    """A token that starts with one of the space-separated `prefixes`."""
    choices = "|".join(map(re.escape, prefixes.split()))
    return Shape(rf"{WORD_START}(?P<secret>(?:{choices}){body})", *prefixes.lower().split())


def _after_flag(commands: str, flag: str) -> Shape:
    """The password that follows `flag` in one of the comma-separated `commands`."""
    names = commands.split(", ")
    return Shape(rf"\b(?:{'|'.join(names)})[a-z-]{{0,8}}{_SAME_COMMAND} {flag}{_QUOTED_OR_WORD}", *names)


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
    Shape(rf"{WORD_START}(?<![_-])(?P<secret>eyJ[\w-]{{8,}}+\.[\w-]{{8,}}+\.[\w-]*+)", "eyj"),  # A JSON Web Token.
    Shape(r"(?<!\d)(?P<secret>\d{8,10}:AA[\w-]{30,}+)", ":aa"),  # A Telegram bot's token.
    Shape(r"hooks\.slack\.com/(?:services|workflows|triggers)/(?P<secret>[\w/]{20,}+)", "hooks.slack.com"),
    Shape(r"/api/webhooks/\d++/(?P<secret>[\w-]{20,}+)", "/api/webhooks/"),
    Shape(r"://(?P<secret>[\w-]{20,}+)(?::x-oauth-basic|:)?@", "://"),
)
"""What these find is a secret wherever it stands."""

# People leave `@` and `/` unescaped. So the password runs to the last `@` before the path, or else to the first one.
_NO_PORT = r"(?![\d$%{<:\[])"
_URL_PASSWORD = rf"""[^\s/"]{{1,500}}|{_NO_PORT}[^\s@"',]{{1,100}}(?<!/)"""
URL_PASSWORD = Shape(rf"""://[^\s/:@"']{{0,200}}+:(?P<secret>{_URL_PASSWORD})@""", "://")
_READS_A_PASSWORD = r"sudo -S|(?:sudo )?chpasswd|[^\n|;&]{0,200}? --(?:password-stdin|with-token)"

PLACES = (
    URL_PASSWORD,
    Shape(
        r"""(?i)authorization\\?["']?\]?[ \t]?[:=,][ \t]?\\?["']?(?:bearer|basic|token|bot|apikey)[ ]"""
        r"(?P<secret>[\w.~+/=:-]{6,}+)",
        "authorization",
    ),
    Shape(r"\b[Bb]earer (?=[\w.~+/-]{0,40}\d)(?P<secret>[\w.~+/=-]{16,}+)", "bearer "),
    Shape(r"""(?i)\bcookie["']?: ["']?[\w.-]{1,80}+=(?P<secret>[^\r\n"'\\]{6,}+)""", "cookie"),
    Shape(rf"""\bcurl{_SAME_COMMAND} (?:-b|--cookie) ["']?[\w.-]{{1,80}}+=(?P<secret>[^\s"']{{6,}}+)""", "curl"),
    Shape(r"""\w:(?P<secret>[^\s:"'%{]{1,200})@(?:tcp|unix)\(""", "@tcp(", "@unix("),  # Go's address of a database.
    Shape(r"""(?i)auth ?=? ?\(["'][^"'\n]{1,80}+["'], ?["'](?P<secret>[^"'\n]++)["']\)""", "auth"),
    Shape(
        r"(?i)\b(?:creds|credentials|login)(?: are| is| with|:) [\w.@-]{1,80}+(?::| / )"
        r"(?=[A-Za-z]\S{0,40}\d)(?P<secret>[^\s,]{6,}(?<!\.))",
        *("creds", "credentials", "login"),
    ),
    Shape(
        rf"""\bcurl{_SAME_COMMAND} (?:-[a-zA-Z]{{0,5}}u ?|--(?:proxy-)?user[ =])["']?[^\s:"']{{0,200}}+:"""
        r"""(?P<secret>[^\s"'`]++)""",
        "curl",
    ),
    _after_flag("mysql, mariadb", "-p"),
    _after_flag("docker login, podman login, az login, oc login, registry login", "-p "),
    _after_flag("mongosh, mongodump, mongorestore, mongoexport, mongoimport", "-p "),
    _after_flag("sqlcmd, mosquitto_pub, mosquitto_sub, unzip, zip", "-P "),
    _after_flag("ldapsearch, ldapadd, ldapmodify, ldapwhoami", "-w "),
    _after_flag("redis-cli", "(?:-a|AUTH|auth) "),
    _after_flag("htpasswd", r"-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} \S{1,200} \S{1,80} "),
    Shape(rf"""\b(?:echo|printf)(?: -n)? {_QUOTED_OR_WORD}["']? ?\| ?(?:{_READS_A_PASSWORD})""", "echo ", "printf "),
    Shape(rf"""(?i)ConvertTo-SecureString (?:-String )?{_QUOTED_OR_WORD}["']? -AsPlainText""", "-asplaintext"),
    Shape(rf"\bsshpass -p ?{_QUOTED_OR_WORD}", "sshpass"),
    Shape(rf" -pass(?:in|out)? pass:{_QUOTED_OR_WORD}", " pass:"),
    Shape(r"(?i)\b(?:with|encrypted|login) password '(?P<secret>[^'\n]++)'", "password '"),
    Shape(r"(?:IDENTIFIED BY|(?<=['`] )identified by) '(?P<secret>[^'\n]++)'", "identified by '"),
)
"""What these find is a secret unless it is a placeholder, such as `$TOKEN`."""
