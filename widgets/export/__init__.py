"""Exporting the request, or code that sends it."""
