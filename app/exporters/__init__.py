"""Requests as JSON and as code."""
