"""The consents behind OAuth."""
