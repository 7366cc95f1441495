"""What holds a language to the general code: the declared hooks, the vocabulary, and agreement between its readers."""

from pathlib import Path

import pytest

from seqthink_codegraph.languages import LANGUAGES, language_of
from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.calls import Calls
from seqthink_codegraph.symbols.captures import Captures
from seqthink_codegraph.symbols.extractor import extract
from seqthink_codegraph.symbols.hooks.binding import BinderHooks, CallHooks, MemberHooks, ScopeHooks
from seqthink_codegraph.symbols.members import Members
from seqthink_codegraph.symbols.scopes import Scopes
from seqthink_codegraph.symbols.storage import facts_from_json, facts_to_json

SAMPLES = sorted(filter(lambda path: language_of(path.name), Path(__file__).parents[1].glob("compilers/*/**/*.*")))
PARTS_OF_A_BINDER = {"scopes_class", "members_class", "calls_class"}


def overridden_by(subclass, general):
    if subclass is general:
        return set()
    return {name for name in vars(subclass) if hasattr(general, name) and not name.startswith(("__", "_abc"))}


@pytest.mark.parametrize(
    ("general", "hooks", "class_in"),
    [
        (Binder, BinderHooks, lambda binder: binder),
        (Scopes, ScopeHooks, lambda binder: binder.scopes_class),
        (Members, MemberHooks, lambda binder: binder.members_class),
        (Calls, CallHooks, lambda binder: binder.calls_class),
    ],
)
def test_languages_override_the_declared_hooks_and_nothing_else(general, hooks, class_in):
    overridden = set()
    for language in LANGUAGES:
        overridden |= overridden_by(class_in(language.binder), general)
    assert overridden - PARTS_OF_A_BINDER == {name for name in vars(hooks) if not name.startswith("_")}


@pytest.mark.parametrize("capture", ["is.statik", "use.tpye", "define.klass", "operation.idnex", "scope.blok", "nmae"])
def test_a_query_file_with_an_unknown_word_does_not_load(capture, tmp_path):
    queries = tmp_path / "queries.scm"
    queries.write_text(f"(identifier) @use @{capture}", encoding="utf-8")
    with pytest.raises(ValueError, match=rf"@{capture} in .*queries\.scm"):
        Captures(trees.grammar("tree_sitter_python"), (queries,))


def test_facts_come_back_from_the_cache_as_they_went_in():
    def described(facts):
        definitions = [(repr(each), each.span, each.flags, repr(each.type), each.symbol) for each in facts.definitions]
        return definitions, [(repr(each), each.start, each.flags, each.scope.start) for each in facts.expressions]

    for path in SAMPLES:
        facts = extract(language_of(path.name).syntax, path.name, path.read_bytes())
        facts.connect()
        assert described(facts_from_json(path.name, facts_to_json(facts))) == described(facts)


def test_each_symbol_of_a_quick_outline_is_in_the_facts():
    samples = [path for path in SAMPLES if language_of(path.name).quick_outline]
    assert {path.suffix for path in samples} == {".py", ".ts"}
    for path in samples:
        language, source = language_of(path.name), path.read_bytes()
        facts = extract(language.syntax, path.name, source)
        facts.connect()
        in_facts = {(definition.full_name, definition.line) for definition in facts.definitions}
        assert {(symbol.name, symbol.line) for symbol in language.quick_outline(path.name, source).symbols} <= in_facts
