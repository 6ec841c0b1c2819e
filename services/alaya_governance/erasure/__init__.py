"""What `forget` takes, and the privacy terms. Maintenance clears the disk."""
