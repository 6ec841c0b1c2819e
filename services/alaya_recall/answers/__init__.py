"""What is made of a search: results, the injected block, briefings and chat."""
