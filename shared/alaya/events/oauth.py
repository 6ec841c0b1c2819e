"""What governance records about OAuth clients and consents."""
