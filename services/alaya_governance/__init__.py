"""The governance axis: standing, locks, the review queue, policy and identities."""
