"""The Inspector: pages that show what operations answer, for a person who has signed in."""
