"""What files define and use, and which definition each use means. Nothing here imports a language or the index.

Reading a file, which depends on its text alone:
- `trees` parses it, around the grammar's `gaps`. `captures` runs the language's queries on the tree.
- `extractor` and `expressions` turn the matches into `facts`, in the words of `vocabulary`.
- `storage` writes facts as JSON.
- `model` is the much smaller outline that the graph keeps of every file, with `signatures` for its symbols.

Binding a name, which depends on the whole `project`:
- `binder` is the entry. It asks `scopes` for a bare name, `members` for `a.b`, and `overloads` to choose among
  functions. `evaluation` and `calls` work out the `values` that expressions stand for.
- `names` follows imports from file to file, by outlines alone.

`hooks` declares all that a language may override.

Four words recur. Take `rows: list[Row]`, and later `rows[0].save()`:
- A *use* is one mention of a name, such as this `save`.
- Its *meanings* are all that the name may refer to there, in the project or outside it.
- Its *targets* are those meanings that are definitions of the project, such as `Row.save`.
- A *value* is what an expression gives: for `rows[0]`, an instance of `Row`.

The *library* is our own short declaration of a language's standard types, such as `list`. What is in neither the
project nor the library is *outside*. The *usual build* is the one configuration by which `#if` branches are judged.
"""
