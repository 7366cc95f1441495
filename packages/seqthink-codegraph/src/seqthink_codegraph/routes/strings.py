"""Works out the text of a value: joined strings, formats, and the defaults of settings."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from seqthink_codegraph.routes import code
from seqthink_codegraph.routes.patterns import HOLE
from seqthink_codegraph.routes.values import Invocation, Router, Unknown, Value, items_of, settled

if TYPE_CHECKING:
    from seqthink_codegraph.routes.interpreter import Interpreter

_LONGEST_TEXT = 2_000
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sdvq]|\{\w*\}")
_PERCENT_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[sdvq]")
_READS_SETTING = re.compile(r"(?i)(?:get|lookup)_?(?:env|string|value|orthrow|property)?\w{0,9}|env|config|str")
_HOLDS_SETTINGS = re.compile(r"(?i)config|settings|viper")
_SAME_TEXT = ("str", "String", "string", "toString", "ToString", "_", "gettext_lazy", "strip", "trim")


def text_of(run: Interpreter, value: Value | None) -> str:
    """A value as text, with a `HOLE` for each part that is only known at run time. None is empty."""
    if value is None:
        return ""
    value = settled(value)
    if isinstance(value, str):
        return value
    if isinstance(value, Invocation):
        return _text_of_call(run, value)
    if isinstance(value, Unknown) and _HOLDS_SETTINGS.search(value.name.rpartition(".")[0]):
        return setting(run, value.last_name)
    if isinstance(value, Unknown) and isinstance(value.owner, str) and value.last_name == "value":
        return value.owner  # That of an enum's member.
    return HOLE


def texts_of(run: Interpreter, value: Value | None) -> list[str]:
    """For an argument that takes a string or a list of them."""
    return [text_of(run, item) for item in items_of(value)]


def joined(run: Interpreter, parts: Sequence[Value]) -> Value:
    """`a + b`, for lists and for strings."""
    if any(isinstance(settled(part), list | Router) for part in parts):
        return [item for part in parts for item in items_of(part)][:_LONGEST_TEXT]
    return "".join(text_of(run, part) for part in parts)[:_LONGEST_TEXT]


def _text_of_call(run: Interpreter, call: Invocation) -> str:
    """The result of a library's function that formats, joins or trims text, or that reads a setting."""
    owner = call.function.owner if isinstance(call.function, Unknown) else None
    name = call.name
    if name in ("format", "formatted", "%") and isinstance(owner, str):
        return _formatted(run, owner, call.arguments, call, _PLACEHOLDER if name == "format" else _PERCENT_PLACEHOLDER)
    if name in ("Sprintf", "format", "Format") and call.arguments:
        pattern = _PLACEHOLDER if name == "Format" else _PERCENT_PLACEHOLDER
        return _formatted(run, text_of(run, call.arguments[0]), call.arguments[1:], call, pattern)
    if name in ("Join", "join", "JoinPath", "urljoin") and len(call.arguments) > 1:
        return re.sub("/+", "/", "/".join(text_of(run, part) for part in call.arguments))
    if name in ("rstrip", "lstrip", "strip") and isinstance(owner, str) and call.arguments:
        stripped: str = getattr(owner, name)(text_of(run, call.arguments[0]))
        return stripped
    if name in _SAME_TEXT and len(call.arguments) <= 1:
        return text_of(run, call.arguments[0] if call.arguments else owner or Unknown())
    return _default_of_setting(run, call)


def _formatted(
    run: Interpreter, template: str, arguments: Sequence[Value], call: Invocation, placeholder: re.Pattern[str]
) -> str:
    """A template with its placeholders filled in, from the call's keywords or else in order."""
    remaining = [item for argument in arguments for item in items_of(argument)]

    def fill(match: re.Match[str]) -> str:
        name = match[0].strip("{}")
        if name in call.keywords:
            return text_of(run, call.keywords[name])
        return text_of(run, remaining.pop(0)) if remaining else HOLE

    return placeholder.sub(fill, template)


def _default_of_setting(run: Interpreter, call: Invocation) -> str:
    """For `getenv("PREFIX", "/api")`, `Field(default="/api")` and `config.get("app.prefix")`."""
    if "default" in call.keywords:
        return text_of(run, call.keywords["default"])
    if call.name == "Field" and call.arguments:
        return text_of(run, call.arguments[0])
    if not (call.arguments and _READS_SETTING.fullmatch(call.name)):
        return HOLE
    default = settled(call.arguments[-1])
    if len(call.arguments) == 2 and isinstance(default, str):
        return default
    if isinstance(call.function, Unknown) and _HOLDS_SETTINGS.search(call.function.name):
        return setting(run, re.split("[.:]", text_of(run, call.arguments[0]))[-1])
    return HOLE


def setting(run: Interpreter, name: str) -> str:
    """The text that the project's settings files give to a name, if they agree on it."""
    if name not in run.settings:
        run.settings[name] = HOLE  # A setting may be defined by itself.
        texts: set[str] = set()
        for path in run.files_matching(re.compile(re.escape(name.encode()))):
            if _HOLDS_SETTINGS.search(path):
                values = _values_named(run.code_of(path), name)
                texts.update(text_of(run, run.evaluate(value, run.module(path))) for value in values)
        texts.discard(HOLE)
        if len(texts) == 1:
            run.settings[name] = texts.pop()
    return run.settings[name]


def _values_named(root: code.Code, name: str) -> Iterator[code.Code]:
    for node in code.walk(root):
        if isinstance(node, code.Assign) and node.target == code.Name(name):
            yield node.value
        elif isinstance(node, code.Record) and name in node.fields:
            yield node.fields[name]
