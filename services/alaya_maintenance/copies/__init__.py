"""Backups, and exports of a workspace. All but `serving` runs in the `alaya` command."""
