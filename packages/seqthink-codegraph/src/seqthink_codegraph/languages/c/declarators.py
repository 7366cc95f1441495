"""Takes apart declarators and qualified names, which nest more deeply than a query can follow.

The queries capture all of `*(*name)(int)` as a definition's `@name`. This finds the name in it, and what the rest says.
"""

import re

from tree_sitter import Node

from seqthink_codegraph.symbols import trees
from seqthink_codegraph.symbols.captures import Captures, Match
from seqthink_codegraph.symbols.vocabulary import Kind

_HAVE_DECLARATORS: frozenset[Kind] = frozenset(("function", "variable", "alias", "parameter"))
_QUALIFIED = ("qualified_identifier", "nested_namespace_specifier", "dependent_name")
_TEMPLATES = ("template_type", "template_function", "template_method")
# A function cannot be called, indexed or initialised in its own declaration, so `M(a)` inside these is a macro's call.
_NEVER_AROUND_A_FUNCTION = ("function_declarator", "array_declarator", "init_declarator")
_MACRO_NAME = re.compile(r"[A-Z][A-Z\d_]+")
_ONE_NAME_IN_BRACKETS = re.compile(r"\(\s*(?!void\b)\w+\s*\)")


def amend(captures: Captures) -> None:
    """Corrects the matches of one file."""
    qualified = [match.node for match in captures.expressions.values() if match.detail == "qualified"]
    for node in qualified:
        if trees.parent_type(node) != node.type:
            _join_parts(captures, node)
    for key, match in list(captures.definitions.items()):
        if match.kind in _HAVE_DECLARATORS and match.has("name"):
            _read_declarator(captures, match)
        if match.kind == "parameter":
            _read_parameter_kind(match)
        if _defines_something(match):
            _read_qualified_name(captures, match)
            _read_surroundings(match)
        else:
            del captures.definitions[key]


def _parts_of(name: Node) -> list[Node]:
    """The parts of a qualified name in order. `a::b::c` parses as `a::(b::c)`."""
    if name.type not in _QUALIFIED:
        return [name]
    parts = []
    for child in name.named_children:
        parts += _parts_of(child)
    return parts


def _without_arguments(part: Node) -> Node:
    """The `a` of `a<b>`. Any other node stays as it is."""
    if part.type in _TEMPLATES:
        return part.child_by_field_name("name") or part
    return part


def _join_parts(captures: Captures, qualified: Node) -> None:
    """Makes `a::b::c` the member c of the member b of a."""
    parts = _parts_of(qualified)
    for index, part in enumerate(parts):
        name = _without_arguments(part)
        if index > 0:
            flag = "" if index == len(parts) - 1 else "type"
            member_parts = {"object": [parts[index - 1]], "name": [name]}
            captures.expressions[name.id] = Match(0, "member", flag, name, member_parts)
        elif qualified.children[0].type == "::":
            captures.expressions[name.id] = Match(0, "use", "global", name, {})
    captures.expressions[qualified.id].captures = {"inner": parts[-1:]}


def _read_declarator(captures: Captures, match: Match) -> None:
    """Puts the name in place of the whole declarator, and decides between a variable, a prototype and a function."""
    whole = match.captures["name"][0]
    name, function = _unwrap(match, whole)
    match.remove_part("name")
    qualifiers = [child.text for child in (function or match.node).children if child.type == "type_qualifier"]
    if b"const" in qualifiers:
        match.add_flag("const")

    if match.kind == "variable" and function and not _is_construction(match.node):
        match.kind = "function"
        match.add_flag("declaration")
        if len(match.node.children_by_field_name("declarator")) != 1:  # As in `int f(), g();`.
            match.node = whole
    elif match.kind == "function" and function is None and name and name.type != "operator_cast":
        # A macro without arguments stands for the function's head.
        captures.expressions.pop(name.id, None)
        if "TEST" in trees.text_of(match.part("type")):
            match.add_flag("test")
        return
    if name:
        match.set_part("name", [name])
    if match.kind == "function" and function:
        _read_function(match, function)


def _unwrap(match: Match, declarator: Node) -> tuple[Node | None, Node | None]:
    """The name inside a declarator, and the part with its parameters if it declares a function. Flags go on `match`.

    `*f(int)` gives `f` and `f(int)`. `(*f)(int)` gives `f` and None, since it declares a pointer.
    """
    node: Node | None = declarator
    function = None
    while node and node.type.endswith("declarator") and node.type != "structured_binding_declarator":
        wrapped = _wrapped_name(node)
        if wrapped:
            match.add_flag("wrapped")
            if function is None and match.kind == "function":  # As in `int HANDLER(name) {`.
                function = node
            return wrapped, function
        if node.type == "init_declarator":
            match.set_part("value", node.children_by_field_name("value"))
        elif node.type == "function_declarator":
            function = node
        elif "pointer" in node.type or "array" in node.type:
            function = None  # What points to a function is a variable.
            match.add_flag("pointer")
        elif "reference" in node.type:
            match.add_flag("moved" if node.children[0].type == "&&" else "reference")
        node = _inner_declarator(node)
    return node, function


def _inner_declarator(declarator: Node) -> Node | None:
    inner = declarator.child_by_field_name("declarator")
    if inner or "abstract" in declarator.type:  # An abstract declarator has no name, as in `f(int *)`.
        return inner
    for child in declarator.named_children:
        if not child.type.endswith(("qualifier", "modifier", "comment")):
            return child
    return None


def _wrapped_name(declarator: Node) -> Node | None:
    """The `size` of `int NAMED(size)(void)`, where a macro makes a name and only looks like a function."""
    if not _is_macro_call(declarator):
        return None
    parameters = declarator.child_by_field_name("parameters")
    if parameters is None or not parameters.named_children:
        return None
    return trees.node_at(parameters, parameters.named_children[-1].start_byte)


def _is_macro_call(declarator: Node) -> bool:
    """Whether `M(a)` stands where a function's declarator cannot, or heads a body with a parameter that has no name."""
    callee = declarator.child_by_field_name("declarator") if declarator.type == "function_declarator" else None
    if callee is None or callee.type not in ("identifier", "field_identifier", "type_identifier"):
        return False
    parent = declarator.parent
    if parent is None:
        return False
    if parent.type in _NEVER_AROUND_A_FUNCTION:
        return True
    if parent.type != "function_definition" or parent.child_by_field_name("type") is None:
        return False
    has_one_name = _ONE_NAME_IN_BRACKETS.fullmatch(trees.field_text(declarator, "parameters"))
    return bool(has_one_name and _MACRO_NAME.fullmatch(trees.text_of(callee)))


def _read_function(match: Match, function: Node) -> None:
    """Reads a trailing return type and `...`. Without any return type it is a constructor, or a macro's call."""
    for child in function.named_children:
        if child.type == "trailing_return_type":
            match.set_part("type", child.named_children[:1])
        elif child.type == "parameter_list" and trees.text_of(child).rstrip(") ").endswith("..."):
            match.add_flag("open")
    if _is_pure_virtual(match.node):
        match.add_flag("abstract")
    if match.has("type") or not match.has("name"):
        return
    name = trees.text_of(match.part("name"))
    is_member = trees.parent_type(match.node) in ("field_declaration_list", "template_declaration")
    if is_member or not _MACRO_NAME.fullmatch(name):
        match.kind = "constructor"
        return
    match.remove_part("name")
    if "TEST" in name:
        match.add_flag("test")
    fixture = function.named_children[-1].named_child(0)
    has_fixture = name.endswith(("_F", "_P"))  # The body of `TEST_F(Fixture, Name)` is a method of that class.
    match.set_part("owner", fixture.children_by_field_name("type") if fixture and has_fixture else [])


def _is_pure_virtual(declaration: Node) -> bool:
    """The grammar reads the `= 0` of `virtual void f() = 0;` as the value of a field."""
    return trees.field_text(declaration, "default_value") == "0"


def _is_construction(declaration: Node) -> bool:
    """In a function, `A a(b);` makes a variable, though it parses as a prototype."""
    if trees.parent_type(declaration) not in ("compound_statement", "case_statement"):
        return False
    return not trees.text_of(declaration).startswith(("extern", "void "))


def _holder_of(parameter: Node) -> Node | None:
    """The node that has the list which a parameter is in."""
    return parameter.parent.parent if parameter.parent else None


def _read_parameter_kind(match: Match) -> None:
    """The grammar also calls a caught exception and a template's `int N` parameters."""
    holder = _holder_of(match.node)
    if holder is None or holder.type == "template_declaration":
        match.kind = "type_parameter"
    elif holder.type == "catch_clause":
        match.kind = "variable"


def _defines_something(match: Match) -> bool:
    """False for what only looks like a definition, such as `class A;`, a `friend` line or the `void` of `f(void)`."""
    node = match.node
    if match.kind == "parameter":
        return _is_real_parameter(node)
    if node.type.endswith("parameter_declaration"):
        return match.has("name")
    if match.kind == "class":
        return match.has("body")
    if match.kind == "namespace":
        return node.children[0].type != "inline"  # Its names belong to the namespace around it.
    return trees.parent_type(node) != "friend_declaration"


def _is_real_parameter(parameter: Node) -> bool:
    """False for `(void)`, for the parameters of a function pointer or a typedef, and for arguments that look alike."""
    declarator = _holder_of(parameter)
    if declarator is None or parameter.text == b"void" or _is_macro_call(declarator):
        return False
    inner = declarator.child_by_field_name("declarator")
    if inner and inner.type.endswith("parenthesized_declarator") and "*" in trees.text_of(inner):
        return False
    declaration = declarator.parent
    if declaration and declaration.type == "declaration":
        return not _is_construction(declaration)
    return trees.parent_type(declarator) != "type_definition"


def _read_qualified_name(captures: Captures, match: Match) -> None:
    """For a definition of `A::f` or `f<int>`: its name is f, its owner A, and it is a specialisation."""
    name = match.part("name")
    if name is None or match.kind == "namespace" or name.type not in ("qualified_identifier", *_TEMPLATES):
        return
    *owners, last = _parts_of(name)
    own_name = _without_arguments(last)
    match.set_part("name", [own_name])
    if match.kind == "import":
        return
    match.set_part("owner", owners[-1:])
    if last.type in _TEMPLATES:
        match.add_flag("special")
    captures.expressions.pop(own_name.id, None)
    captures.expressions.pop(last.id, None)


def _read_surroundings(match: Match) -> None:
    """Makes private what is `static` or in a nameless namespace, and takes `template <...>` into a definition."""
    node = match.node
    if match.kind == "parameter" or match.kind == "type_parameter" or trees.parent_type(node) == "compound_statement":
        return
    around = list(trees.ancestors(node))
    is_static = any(child.type == "storage_class_specifier" and child.text == b"static" for child in node.children)
    is_hidden = any(outer.type == "namespace_definition" and not outer.child_by_field_name("name") for outer in around)
    is_member = any(outer.type == "field_declaration_list" for outer in around[:2])
    if (is_static or is_hidden) and not is_member:
        match.add_flag("private")
    if around and around[0].type == "template_declaration" and match.kind != "variable":
        match.node = around[0]
