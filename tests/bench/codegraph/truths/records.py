"""Folds the records that a compiled language's oracle prints into a truth.

A record is a line of fields with tabs between them. Paths start at the code base's root, and lines at 1.

    file PATH                                     The compiler read this file.
    def KIND NAME FILE LINE                       KIND is function, method or type. The name is on LINE.
    use NAME DEF_FILE DEF_LINE FILE LINE MEMBER   MEMBER is 1 if it is reached through a value, as in `x.name`.
    edge FROM TO                                  An `#include`.
    optional FROM TO                              An edge that is neither required nor wrong.
    unchecked FILE LINE                           The compiler skipped this line, or could not resolve something on it.

A use is bound statically: to one overload, and to an interface's method when that is the receiver's type. `new T()` and
import lines are uses of the type. There is one configuration, Linux on x86-64, with no outside dependencies, and uses
in the bodies of macros are not seen.
"""

import re
from collections import defaultdict


def fold(records, root, uses_make_edges):
    """A truth is `{files, edges, references, optional_edges, unchecked}`."""
    rows = defaultdict(set)
    for record in records:
        tag, *fields = record.split("\t")
        rows[tag].add(tuple(fields))

    edges, uses = set(rows["edge"]), defaultdict(set)
    for name, home, home_line, file, line, _ in rows["use"]:
        uses[name, home, home_line].add((file, int(line)))
        if uses_make_edges and file != home:
            edges.add((file, home))

    kinds = {(name, file, line): kind for kind, name, file, line in sorted(rows["def"])}
    references = []
    for (name, file, line), kind in kinds.items():
        places = sorted(uses[name, file, line])
        references.append({"name": name, "file": file, "line": int(line), "kind": kind, "uses": places})
    references.sort(key=lambda reference: (reference["file"], reference["line"], reference["name"]))

    unchecked = defaultdict(set)
    for file, line in rows["unchecked"]:
        unchecked[file].add(int(line))
    optional = {(user, used) for user, used in rows["optional"] if user != used}
    if uses_make_edges:
        optional.update(_edges_from_unchecked_lines(references, unchecked, root))
    return {
        "files": sorted(file for (file,) in rows["file"]),
        "edges": sorted(edges),
        "references": references,
        "optional_edges": sorted(optional - edges),
        "unchecked": {file: sorted(lines) for file, lines in sorted(unchecked.items())},
    }


def _edges_from_unchecked_lines(references, unchecked, root):
    """An edge for each type or function that an unchecked line names, and that only one other file declares."""
    homes = defaultdict(set)
    for reference in references:
        if reference["kind"] != "method":
            homes[reference["name"]].add(reference["file"])
    for file, numbers in unchecked.items():
        lines = (root / file).read_bytes().decode(errors="replace").split("\n")
        text = "\n".join(lines[number - 1] for number in numbers if number <= len(lines))
        for name in set(re.findall(r"\w+", text)):
            if len(homes[name]) == 1 and file not in homes[name]:
                yield file, next(iter(homes[name]))
