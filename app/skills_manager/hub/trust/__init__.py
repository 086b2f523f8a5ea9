"""Approvals and quarantine."""
