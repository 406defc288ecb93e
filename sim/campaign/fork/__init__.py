"""Forking a campaign, and taking its later inputs again on the new branch."""
