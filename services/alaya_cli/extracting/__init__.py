"""Bringing a workspace's facts about code up to date, from where the files are."""
