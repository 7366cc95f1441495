"""Tells which hits in a source file the graph knows to be something else than the wanted definitions."""

import enum
import re
from collections.abc import Collection, Iterator
from functools import cached_property

from seqthink_codegraph.index.graph import Graph
from seqthink_codegraph.languages import language_of, module_rules_of
from seqthink_codegraph.queries.excerpts import line_around
from seqthink_codegraph.queries.names.families import owner_of
from seqthink_codegraph.queries.names.references import Judge
from seqthink_codegraph.queries.names.spellings import Hit, Spelling, is_field
from seqthink_codegraph.queries.paths import module_name
from seqthink_codegraph.symbols.facts import FUNCTIONS, VARIABLES, Definition, Expression, Facts
from seqthink_codegraph.symbols.model import WHOLE_MODULE
from seqthink_codegraph.symbols.values import Outside, Value

_PATH_SEPARATORS = re.compile(r"[./@~]")
_MODULE_IN_AN_IMPORT = re.compile(rb"""\b(?:from|import|require|include)[\s(]*["'<]?(?P<module>[\w@~#$./:-]+)""")


class Verdict(enum.Enum):
    """What a file's facts say about a hit. Each value but the first two is the `reason` that a reply gives."""

    SOMETHING_ELSE = enum.auto()
    NOT_IN_FACTS = enum.auto()
    """It is no name in the code, so it stands in a string, a comment, or text that did not parse."""
    OTHER_SPELLING = "another spelling, which a framework may derive from the name"
    OUTSIDE_OBJECT = "read from a library's object, which may stand for yours"
    LABEL = "a key or keyword argument"
    OTHER_LANGUAGE = "in another language"
    UNBOUND = "a name that the graph could not bind"
    LIKE_OUR_MODULE = "taken from a package that is named like its file, which the build may map to it"


class Wanted:
    """The definitions whose mentions are sought."""

    def __init__(self, graph: Graph, name: str, definitions: Collection[Definition]) -> None:
        self.judge = Judge(graph, name, definitions)
        self._languages = {language_of(definition.file.path) for definition in definitions}
        self.has_field = any(map(is_field, definitions))
        self.is_attribute = any(definition.is_member or definition.kind in VARIABLES for definition in definitions)
        """Whether it is a member, or a variable that a framework may offer as one, as Django does with settings."""
        self.module_names = {
            module_name(definition.file.path) for definition in definitions if not definition.is_member
        }
        self.lines = {(definition.file.path, definition.line) for definition in definitions}
        self.types: set[object] = set()
        """The types that have the wanted members, and those that they derive from."""
        for definition in definitions:
            owner = owner_of(graph, definition)
            if owner:
                lineage = graph.binder_for(definition.file.path).members.lineage(owner)
                self.types.update(ancestor.target for ancestor in lineage)

    def is_in_language(self, path: str) -> bool:
        """Whether a file is in the language of a wanted definition. With none wanted, every file is."""
        return not self._languages or language_of(path) in self._languages


class KnownPlaces:
    """Judges the hits in one source file that are neither a wanted definition nor one of its references."""

    def __init__(self, graph: Graph, file: Facts, wanted: Wanted) -> None:
        self._graph = graph
        self._file = file
        self._wanted = wanted
        self._binder = graph.binder_for(file.path)
        self._is_same_language = wanted.is_in_language(file.path)
        self._names_by_word: dict[str, dict[int, Expression | Definition]] = {}

    def verdict(self, hit: Hit) -> Verdict:
        written = self._name_at(hit)
        if isinstance(written, Definition):
            return self._judge_definition(written, hit.spelling)
        if written is None:
            if self._is_in_a_module_name(hit):
                return Verdict.SOMETHING_ELSE
            return Verdict.NOT_IN_FACTS
        if written.form == "keyword":
            return self._judge_keyword(written, hit.spelling)
        return self._judge_use(written, hit.spelling)

    def _judge_definition(self, definition: Definition, spelling: Spelling) -> Verdict:
        if spelling is Spelling.DERIVED and definition.kind in FUNCTIONS:
            return Verdict.OTHER_SPELLING
        if spelling is Spelling.EXACT and self._is_key(definition) and self._graph.is_test(self._file.path):
            return Verdict.LABEL  # A test may replace a module or an object with a literal.
        if not self._wanted.has_field or spelling is Spelling.ACCESSOR:
            return Verdict.SOMETHING_ELSE
        if self._is_same_language and self._is_key(definition) and spelling is not Spelling.RECASED:
            return Verdict.LABEL
        if not self._is_same_language and (is_field(definition) or self._is_key(definition)):
            return Verdict.OTHER_LANGUAGE  # Such as a client's copy of the server's JSON.
        return Verdict.SOMETHING_ELSE

    def _is_key(self, definition: Definition) -> bool:
        """Whether it is a key of an object literal."""
        around = definition.scope.owner
        return "key" in definition.flags or (around is not None and around.kind == "object")

    def _judge_keyword(self, keyword: Expression, spelling: Spelling) -> Verdict:
        """A keyword argument can name a member or a setting, unless the function declares such a parameter."""
        if not self._wanted.is_attribute or spelling is Spelling.RECASED:
            return Verdict.SOMETHING_ELSE
        call = keyword.context
        if isinstance(call, Expression) and call.inner and call.inner is not keyword:
            for function in self._functions_called(call.inner):
                if any(parameter.name == keyword.name for parameter in function.parameters):
                    return Verdict.SOMETHING_ELSE
        return Verdict.LABEL

    def _functions_called(self, callee: Expression) -> Iterator[Definition]:
        if callee.form not in ("use", "member"):
            return
        for target in self._binder.targets(callee):
            if target.kind in FUNCTIONS:
                yield target
            elif target.body:
                for members in target.body.names.values():
                    yield from filter(self._binder.calls.is_constructor, members)

    def _judge_use(self, use: Expression, spelling: Spelling) -> Verdict:
        if spelling is Spelling.RECASED and self._is_same_language:
            return Verdict.SOMETHING_ELSE
        if "shorthand" in use.flags and use.form == "use" and self._wanted.has_field:
            return Verdict.LABEL
        meanings = self._binder.known_meanings(use)
        if any(meaning.definition for meaning in meanings):
            return Verdict.SOMETHING_ELSE
        if not self._is_same_language:
            return self._judge_foreign_use(use, meanings)
        if meanings:
            return self._judge_outside_use(use)
        if spelling is not Spelling.EXACT and self._wanted.judge.may_be_received(use):
            return Verdict.OTHER_SPELLING
        if spelling is not Spelling.EXACT or self._may_be_inherited_from_a_library(use):
            return Verdict.SOMETHING_ELSE
        return Verdict.UNBOUND  # It is no likely reference, but a macro or a proxy can still make it one.

    def _judge_outside_use(self, use: Expression) -> Verdict:
        if self._may_stand_for_ours(use):
            return Verdict.OUTSIDE_OBJECT
        if not self._wanted.module_names.isdisjoint(self._modules_giving(use)):
            return Verdict.LIKE_OUR_MODULE
        return Verdict.SOMETHING_ELSE

    def _modules_giving(self, use: Expression) -> list[str]:
        """The last word of each module that an outside name is taken from: the `money` of `shared/money`."""
        if use.form == "import" and use.definition:
            return self._modules_binding(use.definition.name)
        if use.form == "member" and use.inner:
            return [use.inner.name, *self._modules_binding(use.inner.name)]
        return []

    def _modules_binding(self, name: str) -> list[str]:
        imports = self._graph.names.bound(self._file.path, name)
        return [_PATH_SEPARATORS.split(link.source.module)[-1] for link, _ in imports]

    def _may_be_inherited_from_a_library(self, use: Expression) -> bool:
        receiver = self._binder.known_value(use.inner) if use.form == "member" else None
        if receiver is None:
            return False
        types = [choice.definition for choice in receiver.choices if choice.definition]
        return any(self._binder.is_library(known) or self._binder.members.has_foreign_base(known) for known in types)

    def _judge_foreign_use(self, use: Expression, meanings: Collection[Value]) -> Verdict:
        """A use in another language may reach ours, as Kotlin reaches Java, or a client reaches a server's JSON."""
        if not meanings or use.form == "import" or self._may_stand_for_ours(use):
            return Verdict.OTHER_LANGUAGE
        return Verdict.SOMETHING_ELSE

    def _may_stand_for_ours(self, use: Expression) -> bool:
        """Whether a member of something from a library may be the project's own after all.

        That holds for a wrapper or a base of the wanted type, such as `Partial<User>`, and for an object that a library
        hands out, such as Flask's `current_user` or Django's `settings`.
        """
        if use.form != "member" or not self._wanted.is_attribute:
            return False
        receiver = self._binder.known_value(use.inner)
        if receiver is None:
            return False
        for choice in receiver.choices:
            if choice.kind == "type_parameter":  # Such as an item of a dictionary whose contents are unknown.
                return True
            if not isinstance(choice.target, Outside):
                continue
            wrapped = [argument.target for argument in choice.arguments if argument]
            if not self._wanted.types.isdisjoint([choice.target, *wrapped]):
                return True
        return not receiver.is_instance and self._is_object_from_a_package(use.inner)

    def _is_object_from_a_package(self, receiver: Expression | None) -> bool:
        """Whether it is something inside an installed package, and neither the package itself nor a class."""
        first = receiver
        while first and first.form == "member":
            first = first.inner
        if receiver is None or first is None or receiver.name[:1].isupper():
            return False
        default_export = module_rules_of(self._file.path).default_export
        for link, binding in self._graph.names.bound(self._file.path, first.name):
            is_the_package = first is receiver and binding.imported in (WHOLE_MODULE, default_export)
            if link.leads_to == "package" and not is_the_package:
                return True
        return False

    def _name_at(self, hit: Hit) -> Expression | Definition | None:
        """The use, keyword argument or definition whose name a hit is. An import is both, and counts as a use."""
        if hit.word not in self._names_by_word:
            names: dict[int, Expression | Definition] = {}
            for word in (hit.word, f"#{hit.word}", f"${hit.word}", f"{hit.word}$"):  # These are names of their own.
                sigil_length = word.index(hit.word)
                for written in (*self._file.named.get(word, ()), *self._file.uses.get(word, ())):
                    names[written.start + sigil_length] = written
            self._names_by_word[hit.word] = names
        return self._names_by_word[hit.word].get(hit.start) or self._keywords.get(hit.start)

    @cached_property
    def _keywords(self) -> dict[int, Expression]:
        return {keyword.start: keyword for keyword in self._file.expressions if keyword.form == "keyword"}

    def _is_in_a_module_name(self, hit: Hit) -> bool:
        """Whether a hit is part of the module that an import names, as in `from "./total"`."""
        line, column = line_around(self._graph.text(self._file.path), hit.start)
        for match in _MODULE_IN_AN_IMPORT.finditer(line):
            if match.start("module") <= column < match.end("module"):
                module = match["module"].decode()
                return any(statement.module == module for statement in self._graph.outlines[self._file.path].imports)
        return False
