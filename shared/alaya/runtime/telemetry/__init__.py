"""Logs, traces and metrics. None holds users' words."""
