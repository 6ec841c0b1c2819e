"""Memories as notes in an Obsidian vault."""
