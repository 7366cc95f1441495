"""The words in which facts describe code. The type checker holds code to them, and `captures` holds query files."""

from functools import cache
from typing import Literal, cast, get_args

Kind = Literal[
    "class",
    "interface",
    "enum",
    "object",  # An object literal.
    "alias",
    "type_parameter",
    "namespace",
    "extension",  # A block that adds members to a type from outside it, such as Rust's `impl`.
    "function",
    "method",
    "constructor",
    "macro",
    "expansion",  # The call of a macro that may define things.
    "variable",
    "parameter",
    "import",
    "narrowing",  # Gives a variable a narrower type in one block, as `isinstance` does.
    "this",  # Declares the type of `this` in one function.
    # The rest mark a place for the language's `Syntax.finish`, and mean nothing to a binder.
    "bound",  # A `where` clause, whose bases belong to the type parameter of its name.
    "outer",  # A name in Python's `global` or `nonlocal`.
    "own_name",  # The name of a JavaScript function expression.
    "prefix",  # The `a` of Rust's `use a::{b, c}`.
    "item",  # A whole `use` line in Rust.
    "attribute",  # Rust's `#[a]`.
    "format",  # A string in a Rust macro's call, which may capture variables.
]
"""What a definition defines."""

ScopeKind = Literal["file", "namespace", "type", "function", "block"]

Form = Literal[
    "use",  # A bare name.
    "member",  # `a.b`
    "import",  # The name that an import takes from its module.
    "self",
    "super",
    "call",
    "new",
    "generic",  # `a<b>`
    "cast",
    "keyword",  # A named argument.
    "entry",  # One key of a pattern that takes an object apart.
    "tuple",
    "union",  # One of several types or values.
    "group",  # Parts that belong together in another way, such as the operands of a sum.
    "operation",  # Such as indexing or awaiting. Its name says which.
    "builtin",  # A type that has a syntax of its own, such as `int[]`.
    "literal",
    "load",  # An expression that loads a module.
    "definition",  # A lambda, or another definition that stands as a value.
]
"""The shape of an expression."""

Operation = Literal[
    "index",  # `a[b]`
    "slice",  # `a[b:c]`
    "element",  # What a loop over a value gives.
    "key",  # What a loop over a value gives in Go.
    "range",  # The key and the element together.
    "rest",  # What `*a` takes in a pattern.
    "enter",  # What `with` gives.
    "await",
    "try",  # `a?`
    "target",  # `*a`
    "typeof",
]
"""The name of an expression of the form `operation`. It may also be a number, which takes that item of a tuple."""

Group = Literal[
    "arithmetic",  # `a + b`
    "coalescing",  # `a ?? b`
    "branches",  # The values of an `if` or a `match`, which all have one type.
]
"""The name of an expression of the form `group`. A pattern or a literal's list of values has none."""

Flag = Literal[
    # Of any definition.
    "private",  # Other files cannot reach it.
    "unexported",  # Other packages cannot reach it.
    "exported",  # An import that passes its name on.
    "inactive",  # The usual build skips it. Expressions have this flag too.
    "undecided",  # It is inactive only if a macro that we do not know is not set.
    "partial",  # One of several declarations that make up one type.
    "declaration",  # A prototype, whose body is elsewhere.
    "package",  # A namespace that is no symbol, and no part of its members' names.
    "hoisted",  # It belongs to the function around its block.
    "inner",  # Only its own body sees its name.
    "used",  # Its name is a use too.
    "opaque",  # It has a value, of which nothing is known.
    "unnamed",  # The language gives it its name, so it cannot be renamed.
    "variant",  # It is shown as a variable, as an enum's variant is.
    "constant",  # A member of an enum or of a `const` block. Of an expression: a whole number.
    "attribute",  # A field that an assignment to `self.a` defines. Of a use: it names a C# attribute.
    "key",  # A key of an object literal or a pattern.
    # Of a function.
    "main",
    "test",
    "static",
    "classmethod",  # It is bound to its type, and takes that as its first parameter.
    "abstract",  # It only declares, and leaves the work to its overrides.
    "override",
    "property",  # It is read, not called.
    "unbound",  # It does not share the `this` of the code around it.
    "open",  # It takes any arguments, whatever parameters it declares.
    "decorated",  # Loading its file hands it to other code.
    # Of a parameter.
    "receiver",
    "optional",
    "variadic",
    # Of a variable whose value is not its expression, but what the operation of this name gives for that.
    "of.element",
    "of.enter",
    "of.key",
    "of.range",
    # Of an import.
    "wildcard",
    "global",  # It holds for a whole project. Of a use: it is looked up from the top, as `::a` is.
    # Of a use.
    "type",  # It stands where only a type or a namespace can.
    "any",  # It may mean a type or a value.
    "call",  # It stands where only a function can. Of a definition: a call signature.
    "shorthand",  # It is both a key and a variable, as in `{ a }`.
    "implied",  # The source does not spell it out.
    "unparsed",  # It is a word in text that has no tree, so its meaning is unknown.
    # Python.
    "dotted",  # `import a.b`, which binds `a`.
    "contextmanager",
    "fixture",  # A pytest fixture. Of a parameter or a use: it asks for the fixture of its name.
    # JavaScript.
    "default",  # `export default`
    "assigned",  # `a.b = function () {}`
    "commonjs",  # `exports.a = function () {}`
    "exports",  # A name in `module.exports = { a }`.
    "field",  # A constructor's parameter that is also a field. In Rust, a use that can only be a field.
    "quoted",  # `a["b"]`
    "later",  # `import()`, which gives a promise.
    # Go.
    "blank",  # `import _`
    "result",  # A named result.
    "embedded",  # The field that an embedded type makes.
    "several",  # A case of a type switch that lists several types.
    # Java.
    "array",  # `int a[]`
    "component",  # A field of a record.
    "label",  # A name after `case`.
    "reference",  # `a::b`. In C++, a parameter `T &a`.
    # C#.
    "struct",
    "delegate",
    "indexer",
    "explicit",  # It cannot be called by its name alone.
    "extends",  # An `extension` block, whose one parameter is the receiver of its members.
    "setter",  # The `value` of a setter.
    "declared",  # `out var a`
    # Rust.
    "item",  # A `const` or `static`.
    "module",  # `mod a;`
    "numbered",  # A field of a tuple struct.
    "leaves_out",  # A macro that puts its items under a condition which the usual build fails.
    "macro",  # A use that can only be a macro.
    "method",  # A use that can only be a method.
    # C and C++.
    "plain",  # A function of C, which has no overloads.
    "pointer",
    "moved",  # `T &&a`
    "const",
    "scoped",  # `enum class`
    "wrapped",  # Its name is the argument of a macro, which makes the real name from that.
    "special",  # A specialisation of a template.
    "tag",  # The name after `struct`, `union` or `enum`.
    "primitive",
    "arrow",  # `a->b`
]
"""What else is known about a definition or an expression. General code reads none of those listed under a language."""

Flags = frozenset[Flag]

KINDS: frozenset[Kind] = frozenset(get_args(Kind))
SCOPE_KINDS: frozenset[ScopeKind] = frozenset(get_args(ScopeKind))
FORMS: frozenset[Form] = frozenset(get_args(Form))
OPERATIONS: frozenset[Operation] = frozenset(get_args(Operation))
GROUPS: frozenset[Group] = frozenset(get_args(Group))
FLAGS: Flags = frozenset(get_args(Flag))
NO_FLAGS: Flags = frozenset()


@cache
def flag_set(*flags: Flag) -> Flags:
    """The set of these flags. It is shared, since a large project has a million expressions and few such sets."""
    return frozenset(flags)


@cache
def parse_flags(text: str) -> Flags:
    """The flags that a text lists with spaces between them. Raises ValueError for a word that is no flag."""
    words = frozenset(text.split())
    unknown = words - FLAGS
    if unknown:
        raise ValueError(f"Not a flag: {', '.join(sorted(unknown))}")
    return cast(Flags, words)
