"""Guesses the encoding of text that is not valid UTF-8.

chardet is reliable from a few lines of text on. The rules around it are for files with only a foreign word or two.
"""

import codecs
import re
from collections.abc import Iterator

# Rarer code pages win too many short files by chance. A file can still declare one.
_LATIN_AND_CJK = ("cp1252", "cp1250", "cp1254", "cp1257", "iso8859-2", "cp932", "euc-jp", "gb18030", "big5", "cp949")
_OTHER_ALPHABETS = ("cp1251", "koi8-r", "cp866", "cp1253", "cp1255", "cp1256", "cp874")
# chardet names the widest extension, whose extra characters the file's other readers may not know.
_BASE_CODECS = {"euc_jis_2004": "euc_jp", "big5hkscs": "cp950"}
_SAMPLE_BYTES = 32_000
# It ends before a byte below "0", which is never part of a longer character.
_FOREIGN_STRETCH = re.compile(rb"[\x80-\xff][^\n]{0,200}[0-\xff]{0,32000}")
_DECLARATION = re.compile(
    rb"""(?:^[ \t]*(?:#|//|--|%|;).*?coding[:=]|<\?xml.*?encoding=|<meta.*?charset=)[ "']*([-\w]+)""", re.MULTILINE
)
# Where Python, Ruby, XML and HTML look for one. Further on, it may be a mention, or part of a template.
_BINDING_DECLARATION = re.compile(
    rb"""(?:(?:#.*\n)?#[ \t]*(?:-\*-.*?|vim?:.*?file)?(?:en)?coding[:=]|<\?xml[^>]*?encoding="""
    rb"""|\s*<(?:!doctype )?html(?s:.*?)<meta[^>]*?charset=)[ "']*([-\w]+)""",
    re.IGNORECASE,
)
_WESTERN_ALPHABETS = ("àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíóúüñ", "áàâãçéêíóôõúü", "àèéìòù", "åäöæøéü")
_ACCENTED = re.compile("[À-ÖØ-öø-žƒ]")
# What other code pages look like when read as cp1252: a sign inside a word, a pile of signs, or a rare sign.
_NOT_WESTERN = re.compile(r"[a-zA-Zà-ÿ][¡-¬¯-³¶¹-¿×÷†‡‰][a-zA-Zà-ÿ]|[¡-¿–-™]{3}|[ˆ˜¤¦¨¯¸‚‹]")
_KANA = re.compile("[ぁ-ー]")
_COMMON_SHIFT_JIS = re.compile(rb"(?:[\x00-\x7f]|(?<![a-z])(?:[\x81-\x83\x88-\x98][\x40-\xfc])++(?![a-z]))*+")


def likely_codecs(data: bytes) -> Iterator[str]:
    """The likeliest first, ending with Latin-1, which reads anything."""
    for codec in _candidates(data):
        if codec in ("cp1252", "iso8859-1"):
            # Latin-1 is the part of cp1252 that is safe to write, when nothing shows which of the two a file is.
            yield "cp1252" if re.search(rb"[\x80-\x9f]", data) else "latin-1"
        else:
            yield codec
    yield "latin-1"


def promised_codec(data: bytes) -> str | None:
    """The code page that a file's own readers will take it for. In an ASCII file, nothing else shows it."""
    codec = _codec_named(_BINDING_DECLARATION.match(data[:1024]))
    return "latin-1" if codec == "iso8859-1" else codec


def _candidates(data: bytes) -> Iterator[str]:
    sample = _foreign_lines(data)
    if _is_damaged_utf8(sample):
        yield "utf-8"
    if declared := _codec_named(_DECLARATION.search(data[:1024])):
        yield declared
    for codec in ("cp932", "euc_jp"):
        text = sample.decode(codec, "replace")
        if len(_KANA.findall(text)) >= max(3, 0.4 * _foreign_count(text)):
            yield codec
    factor, head_start = _western_advantage(sample)
    if not head_start and _COMMON_SHIFT_JIS.fullmatch(sample):
        yield "cp932"
    scores = _scores(sample)
    scores["cp1252"] = scores.get("cp1252", 0) * factor + head_start
    yield from sorted(scores, key=scores.__getitem__, reverse=True)


def _is_damaged_utf8(sample: bytes) -> bool:
    """Other encodings form valid sequences by chance, but not mostly, and hardly ever those of accents or quotes."""
    text = sample.decode("utf-8", "replace")
    damaged = text.count("\ufffd")
    return _foreign_count(text) >= 4 * damaged or len(re.findall("[à-ü–-…]", text)) >= max(damaged, 1)


def _foreign_count(text: str) -> int:
    return len(text) - len(text.encode("ascii", "ignore"))


def _foreign_lines(data: bytes) -> bytes:
    """A bounded sample of the lines that are not ASCII, wherever they are in the file."""
    sample = bytearray()
    position = 0
    while len(sample) < _SAMPLE_BYTES and (match := _FOREIGN_STRETCH.search(data, position)):
        start = max(data.rfind(b"\n", position, match.start()) + 1, position, match.start() - 100)
        position = match.end() + 1
        sample += data[start:position]
    return bytes(sample)


def _codec_named(declaration: re.Match[bytes] | None) -> str | None:
    """What a `coding:` comment, an XML declaration or a meta tag says, unless that is UTF-8."""
    if declaration is None:
        return None
    try:
        codec = codecs.lookup(declaration[1].decode()).name
        # This rules out UTF-16, which cannot be declared in ASCII, and codecs that are no character sets.
        extends_ascii = rb"\u0041+~%".decode(codec) == r"\u0041+~%"
    except (LookupError, UnicodeError):
        return None
    return codec if extends_ascii and not codec.startswith("utf-8") else None


def _western_advantage(sample: bytes) -> tuple[float, float]:
    """A factor and an addend for the score of cp1252. A few accents say little, and Western text is the commonest."""
    text = sample.decode("cp1252", "replace")
    if "\ufffd" in text or _NOT_WESTERN.search(text):
        return 1, 0
    letters = set(_ACCENTED.findall(text.lower()))
    if any(letters <= set(alphabet) for alphabet in _WESTERN_ALPHABETS):
        return 1.3, 0.02 if len(letters) < 4 else 0.2
    is_of_several_languages = letters <= set("".join(_WESTERN_ALPHABETS)) and not re.search("[À-ÿ]{3}", text)
    return (1.2, 0.01) if is_of_several_languages else (1, 0)


def _scores(sample: bytes) -> dict[str, float]:
    import chardet

    has_foreign_words = re.search(rb"[\x80-\xff]{2}", sample)
    allowed = _LATIN_AND_CJK + (_OTHER_ALPHABETS if has_foreign_words else ())
    found = chardet.detect_all(sample, ignore_threshold=True, include_encodings=allowed, compat_names=False)
    return {_BASE_CODECS.get(name, name): one["confidence"] for one in found if (name := one["encoding"])}
