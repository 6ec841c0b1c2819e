"""Rules as files in a repository: their format, and keeping them in step with the store."""
