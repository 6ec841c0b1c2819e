"""The models that Alaya may use: where each lives, asking it, and checking its answer."""
