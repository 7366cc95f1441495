"""For frameworks whose routes are annotations on classes and methods."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from seqthink_codegraph.routes import code, objects
from seqthink_codegraph.routes.framework import Framework
from seqthink_codegraph.routes.model import Place
from seqthink_codegraph.routes.values import Closure, Invocation, Scope, Type, Unknown

if TYPE_CHECKING:
    from seqthink_codegraph.routes.interpreter import Interpreter


def classes_of(run: Interpreter, framework: Framework) -> Iterator[Type]:
    """The classes in the files that a framework's hint matches."""
    for path in run.files_matching(framework.hint):
        yield from types_in(run, path)


def types_in(run: Interpreter, path: str) -> list[Type]:
    """The classes that a file defines, with those nested in them."""
    module = run.module(path)
    found = [value for value in module.names.values() if isinstance(value, Type) and value.scope is module]
    for outer in found:
        for name, declared in outer.definition.fields.items():
            if isinstance(declared.value, code.Class) and isinstance(inner := objects.member(run, outer, name), Type):
                found.append(inner)
    return found


def annotations_of(run: Interpreter, annotated: Closure | Type, *names: str) -> list[Invocation]:
    """The annotations or decorators of a method or class that have one of these names, with their arguments."""
    owner = annotated.owner if isinstance(annotated, Closure) else annotated
    definition = annotated.function if isinstance(annotated, Closure) else annotated.definition
    scope = Scope(annotated.scope.file, annotated.scope, fallbacks=[owner] if owner else [])
    found = []
    for decorator in definition.decorators:
        call = decorator if isinstance(decorator, code.Call) else code.Call(decorator)
        name = call.function.name if isinstance(call.function, code.Name | code.Member) else ""
        if name in names:
            arguments = run.evaluate_all(call.arguments, scope)
            keywords = {keyword: run.evaluate(value, scope) for keyword, value in call.keywords.items()}
            found.append(Invocation(Unknown(name), arguments, keywords, Place(scope.file, definition.line)))
    return found


def inherited_annotations(run: Interpreter, start: Type, *names: str) -> list[Invocation]:
    """A class's annotations of these names, or else those of its nearest ancestor that has any."""
    for ancestor in objects.ancestry(run, start):
        if isinstance(ancestor, Type) and (found := annotations_of(run, ancestor, *names)):
            return found
    return []


def annotated_methods(
    run: Interpreter, start: Type, names: Sequence[str]
) -> Iterator[tuple[Closure, list[Invocation]]]:
    """Each method of a class, with the annotations of these names that it has, or that a method it overrides has."""
    versions: dict[tuple[str, int], list[Closure]] = {}
    for method in objects.methods_of(run, start):
        versions.setdefault((method.function.name, len(method.function.parameters)), []).append(method)
    for methods in versions.values():
        overloads = [method for method in methods if method.owner is methods[0].owner]
        for method in overloads:
            found = annotations_of(run, method, *names)
            for overridden in methods[len(overloads) :]:
                found = found or annotations_of(run, overridden, *names)
            yield method, found
