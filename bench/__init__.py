"""Development tools around `alaya bench`: fitting the weights, and cases written here."""
