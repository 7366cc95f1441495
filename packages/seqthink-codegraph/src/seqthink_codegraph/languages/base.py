"""What a language provides. docs/languages.md says how to add one."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

from seqthink_codegraph.disk.layout import Layout
from seqthink_codegraph.symbols.binder import Binder
from seqthink_codegraph.symbols.hooks.reading import Syntax
from seqthink_codegraph.symbols.hooks.resolving import Resolver
from seqthink_codegraph.symbols.model import Outline
from seqthink_codegraph.symbols.names import ModuleRules


@dataclass(frozen=True, eq=False)
class Language:
    """All that the rest of codegraph knows about one language. Its classes override what `symbols/hooks` declares."""

    suffixes: Mapping[str, str]
    """Each file suffix, with the name that summaries count it under."""
    manifests: Collection[str]
    """File names that mark the top of a project."""
    syntax: Syntax
    """Turns one file into facts."""
    binder: type[Binder]
    """Says what each name means."""
    is_test: Callable[[str], bool]
    """Whether a path is that of a test file."""
    resolver: Callable[[Layout], Resolver] = Resolver
    """Says where each import leads."""
    imports_files: bool = False
    """Whether its imports name files. If not, a file depends on those that declare the names it uses."""
    quick_outline: Callable[[str, bytes], Outline] | None = None
    """A second reader, of imports and symbols alone. With it, a file's facts wait until a query needs them."""
    modules: ModuleRules = field(default_factory=ModuleRules)
    """How its files hand names to each other."""
    vendored: Callable[[Collection[str]], Iterable[str]] | None = None
    """Picks, from a project's files, the folders that hold copies of its dependencies. Each ends in a slash."""
    install_folder: str = ""
    """The usual name of the folder in a project that its packages are installed in."""
    keywords: str = ""
    """The words that nothing can be renamed to, with spaces between them."""
    has_hash_comments: bool = False
    """Whether its comments start with `#`. If not, they are those of C."""
