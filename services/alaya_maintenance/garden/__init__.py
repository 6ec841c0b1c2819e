"""The garden's roles: what each task looks at, when it runs, and what people are shown."""
