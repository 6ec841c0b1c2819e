"""Reading a repository for what a newcomer to it should be told."""
