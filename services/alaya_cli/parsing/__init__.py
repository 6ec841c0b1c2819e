"""Reads the symbols and facts of a file of code, with tree-sitter."""
