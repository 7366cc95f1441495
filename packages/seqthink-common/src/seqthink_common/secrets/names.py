"""The words in a name that announce a secret, as in `DB_PASSWORD`, `apiKey` and `--auth-token`."""

import enum
import re

_PASSWORD_WORDS = r"passw(?:or)?d|passwort|passphrase|_pwd(?:$|_)|(?:_|store|key|require)pass$|_pw$"
_KINDS_OF_KEY = r"api|access|private|encryption|signing|master|license|subscription|(?:^|_)(?:app|auth)"
_CREDENTIAL_WORDS = rf"secret(?!ar)|credential|token(?!iz)|(?:{_KINDS_OF_KEY})_?key(?!word|board)|connection_?string"
_AMBIGUOUS_WORDS = r"(?:^|_)(?:key|pass|pwd|pw|pat|auth|authorization|bearer|cookies?|creds|dsn|jwt|webhook)(?:$|_)"
_SESSION_NAMES = r"^(?:op|bw)_session"
_SIGNATURE_NAMES = r"^sig$|signature$"
_LAST_WORDS = r"(?:pass(?:w(?:or)?d|wort|phrase)?|pwd?|secret|credentials?|token|key|string|confirm(?:ation)?)[_\d]*$"
_TEST_REPORT_NAMES = r"(?:test_|Test[A-Z]).*"

TRIGGERS = (
    *("pass", "pw", "secret", "cred", "token", "key", "connection", "pat", "auth", "bearer", "cookie"),
    *("dsn", "jwt", "webhook", "_session", "sig"),
)
"""Every name that announces a secret has one of these, in lower case."""

_DESCRIBING_WORDS = frozenset(
    """
    algorithm backend class cmd command count days digest dir enabled endpoint env error expires expiry field file
    filename format hash hasher hashers header help host hours id ids index kind label len length limit message method
    minutes mode model name names path pattern policy port prefix prompt provider ref regex required seconds size sock
    source stdin timeout tokens ttl type uri url usage user username validators var version
    """.split()  # noqa: SIM905 - As a list, it would take a line for each word.
)
"""A name that ends in one of these holds a fact about a secret, and not the secret."""


class Announces(enum.Enum):
    """What a name says about its value."""

    NOTHING = enum.auto()
    MAYBE = enum.auto()
    """Words such as `key` and `auth` mostly name harmless things."""
    RELATED = enum.auto()
    """A secret's word that is not the name's last. `token_parser` is a parser, but `secret_key_base` is a secret."""
    SHORT_FOR_PASSWORD = enum.auto()
    """`pass`, `pw` and `pwd`, which have other meanings too."""
    CREDENTIAL = enum.auto()
    """A secret that a machine made."""
    PASSWORD = enum.auto()
    """A secret that a person may have chosen, so it can be a plain word."""


def announced_by(name: str) -> Announces:
    """What kind of secret a variable, key, flag or header of this name holds.

    >>> [announced_by(name).name for name in ("PGPASSWORD", "x-api-key", "cacheKey", "PASSWORD_FILE")]
    ['PASSWORD', 'CREDENTIAL', 'MAYBE', 'NOTHING']
    """
    words = _snake_case(name)
    last_word = words.rpartition("_")[2]
    if last_word in _DESCRIBING_WORDS or "public_key" in words or re.fullmatch(_TEST_REPORT_NAMES, name):
        return Announces.NOTHING
    if words in ("pass", "pw", "pwd"):
        return Announces.SHORT_FOR_PASSWORD
    is_password = re.search(_PASSWORD_WORDS, words)
    if is_password or re.search(f"{_CREDENTIAL_WORDS}|{_SESSION_NAMES}", words):
        if not name.isupper() and not re.search(_LAST_WORDS, words):
            return Announces.RELATED
        return Announces.PASSWORD if is_password else Announces.CREDENTIAL
    if re.search(f"{_AMBIGUOUS_WORDS}|{_SIGNATURE_NAMES}", words):
        return Announces.MAYBE
    return Announces.NOTHING


def is_secret_name(name: str) -> bool:
    """Whether the value of a parameter or field of this name may be a secret, whatever it looks like."""
    return announced_by(name) is not Announces.NOTHING


def has_secret_word(name: str) -> bool:
    """Whether any word of a name has to do with secrets. `PASSWORD_FILE` has one, and the shell's `PWD` has none."""
    words = _snake_case(name)
    if words == "pwd":
        return False
    return bool(re.search(f"{_PASSWORD_WORDS}|{_CREDENTIAL_WORDS}|{_AMBIGUOUS_WORDS}|{_SESSION_NAMES}", words))


def _snake_case(name: str) -> str:
    """`apiKey`, `API-KEY` and `--api.key` all become `api_key`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[-.]", "_", name).strip("_").lower()
