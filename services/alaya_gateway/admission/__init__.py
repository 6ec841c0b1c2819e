"""What a gateway lets in, and in what order. Each gateway counts for itself, in memory."""
