"""The places in addresses, headers, commands and SQL where a secret stands, whatever it looks like."""

from seqthink_common.secrets.shapes import Shape

_QUOTE = r"""\\?["']"""
_QUOTED_OR_WORD = r"""["']?(?P<secret>(?<=")[^"\n]++|(?<=')[^'\n]++|[^\s"'`;|&-][^\s"'`;|&]*+)"""
_SAME_COMMAND = r"\b[^\n|;&]{0,300}?"

# People leave `@` and `/` unescaped. So the password runs to the last `@` before the path, or else to the first one.
_UP_TO_THE_PATH = r"""[^\s/"]{1,500}"""
_WITH_SLASHES = r"""(?![\d$%{<:\[])[^\s@"',]{1,100}(?<!/)"""  # It must not start as a port does.
URL_PASSWORD = Shape(rf"""://[^\s/:@"']{{0,200}}+:(?P<secret>{_UP_TO_THE_PATH}|{_WITH_SLASHES})@""", "://")
_GO_DATABASE = Shape(r"""\w:(?P<secret>[^\s:"'%{]{1,200})@(?:tcp|unix)\(""", "@tcp(", "@unix(")

_AUTHORIZATION = rf"(?i)authorization(?:{_QUOTE})?\]?[ \t]?[:=,][ \t]?(?:{_QUOTE})?"
_COOKIE_NAME = r"""["']?[\w.-]{1,80}+="""
_HEADERS = (
    Shape(rf"{_AUTHORIZATION}(?:bearer|basic|token|bot|apikey) (?P<secret>[\w.~+/=:-]{{6,}}+)", "authorization"),
    Shape(r"\b[Bb]earer (?=[\w.~+/-]{0,40}\d)(?P<secret>[\w.~+/=-]{16,}+)", "bearer "),
    Shape(rf"""(?i)\bcookie["']?: {_COOKIE_NAME}(?P<secret>[^\r\n"'\\]{{6,}}+)""", "cookie"),
)

_LOGIN = r"(?i)\b(?:creds|credentials|login)(?: are| is| with|:) [\w.@-]{1,80}+(?::| / )"
_WORD_WITH_A_DIGIT = r"(?=[A-Za-z]\S{0,40}\d)(?P<secret>[^\s,]{6,}(?<!\.))"
_AFTER_A_USER = (
    Shape(_LOGIN + _WORD_WITH_A_DIGIT, "creds", "credentials", "login"),  # "the login is ann / hunter2"
    Shape(r"""(?i)auth ?=? ?\(["'][^"'\n]{1,80}+["'], ?["'](?P<secret>[^"'\n]++)["']\)""", "auth"),  # auth=("a", "b")
)


def _after_flag(commands: str, flag: str) -> Shape:
    """The password that follows the pattern `flag` in one of the comma-separated `commands`."""
    names = commands.split(", ")
    return Shape(rf"\b(?:{'|'.join(names)})[a-z-]{{0,8}}{_SAME_COMMAND} {flag}{_QUOTED_OR_WORD}", *names)


_CURL_USER = r"""(?:-[a-zA-Z]{0,5}u ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,200}+:"""
_READS_A_PASSWORD = r"sudo -S|(?:sudo )?chpasswd|[^\n|;&]{0,200}? --(?:password-stdin|with-token)"
_COMMANDS = (
    Shape(rf"""\bcurl{_SAME_COMMAND} {_CURL_USER}(?P<secret>[^\s"'`]++)""", "curl"),
    Shape(rf"""\bcurl{_SAME_COMMAND} (?:-b|--cookie) {_COOKIE_NAME}(?P<secret>[^\s"']{{6,}}+)""", "curl"),
    _after_flag("mysql, mariadb", "-p"),
    _after_flag("docker login, podman login, az login, oc login, registry login", "-p "),
    _after_flag("mongosh, mongodump, mongorestore, mongoexport, mongoimport", "-p "),
    _after_flag("sqlcmd, mosquitto_pub, mosquitto_sub, unzip, zip", "-P "),
    _after_flag("ldapsearch, ldapadd, ldapmodify, ldapwhoami", "-w "),
    _after_flag("redis-cli", "(?:-a|AUTH|auth) "),
    _after_flag("htpasswd", r"-[a-zA-Z]{0,3}b[a-zA-Z]{0,3} \S{1,200} \S{1,80} "),  # -b FILE USER PASSWORD
    Shape(rf"""\b(?:echo|printf)(?: -n)? {_QUOTED_OR_WORD}["']? ?\| ?(?:{_READS_A_PASSWORD})""", "echo ", "printf "),
    Shape(rf"""(?i)ConvertTo-SecureString (?:-String )?{_QUOTED_OR_WORD}["']? -AsPlainText""", "-asplaintext"),
    Shape(rf"\bsshpass -p ?{_QUOTED_OR_WORD}", "sshpass"),
    Shape(rf" -pass(?:in|out)? pass:{_QUOTED_OR_WORD}", " pass:"),  # OpenSSL's.
)

_SQL = (
    Shape(r"(?i)\b(?:with|encrypted|login) password '(?P<secret>[^'\n]++)'", "password '"),
    Shape(r"(?:IDENTIFIED BY|(?<=['`] )identified by) '(?P<secret>[^'\n]++)'", "identified by '"),
)

PLACES = (URL_PASSWORD, _GO_DATABASE, *_HEADERS, *_AFTER_A_USER, *_COMMANDS, *_SQL)
"""What these find is a secret unless it is a placeholder, such as `$TOKEN`."""
