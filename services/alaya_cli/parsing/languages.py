"""Which files are code, and whose grammar reads them. Cheap to import."""

from alaya.code import Language

VERSION = 1  # Raise it when the facts of a file would change, so that files are read again.

# The package, and its function that gives the grammar.
GRAMMARS: dict[str, tuple[str, str]] = {
    "c": ("tree_sitter_c", "language"),
    "cpp": ("tree_sitter_cpp", "language"),
    "csharp": ("tree_sitter_c_sharp", "language"),
    "go": ("tree_sitter_go", "language"),
    "java": ("tree_sitter_java", "language"),
    "javascript": ("tree_sitter_javascript", "language"),
    "kotlin": ("tree_sitter_kotlin", "language"),
    "php": ("tree_sitter_php", "language_php"),
    "python": ("tree_sitter_python", "language"),
    "ruby": ("tree_sitter_ruby", "language"),
    "rust": ("tree_sitter_rust", "language"),
    "swift": ("tree_sitter_swift", "language"),
    "tsx": ("tree_sitter_typescript", "language_tsx"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
}
_ENDINGS: dict[Language, str] = {
    "c": "c h",
    "cpp": "cc cpp cxx c++ hh hpp hxx h++ ipp tpp inl C H",
    "csharp": "cs csx",
    "go": "go",
    "java": "java",
    "javascript": "js jsx mjs cjs",
    "kotlin": "kt kts",
    "php": "php phtml",
    "python": "py pyi pyw",
    "ruby": "rb rake gemspec ru",
    "rust": "rs",
    "swift": "swift",
    "typescript": "ts tsx mts cts",
}
_LANGUAGES = {one: language for language, some in _ENDINGS.items() for one in some.split()}


def language_of(path: str) -> Language | None:
    """By its ending alone, so a header of C++ may be called C."""
    stem, _, ending = path.rpartition("/")[2].rpartition(".")
    return _LANGUAGES.get(ending) if stem else None
