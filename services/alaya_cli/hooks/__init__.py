"""What Alaya does when a host calls its hook."""
