"""Choosing models and targets, and the user's own models, endpoints and prices."""
