"""The way in for a statement: finding its neighbours, comparing, and the policy's answer."""
