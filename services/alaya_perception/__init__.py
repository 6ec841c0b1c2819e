"""The evidence axis: turns, signals, and extraction tasks for attached agents."""
