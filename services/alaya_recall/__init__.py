"""The path axis: the index, ranking, deliveries and receipts."""
