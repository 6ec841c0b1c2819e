"""The clients and consents behind OAuth."""
