"""Taking back what went wrong: quarantines, reverts and undone imports."""
