"""The Auditor: sealing the log, checking it, and exporting it. None of it needs Postgres."""
