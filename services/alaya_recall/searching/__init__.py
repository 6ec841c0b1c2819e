"""One search, from a query to ranked objects. Every answer begins with it."""
