"""Arrival patterns, and running them through a cache."""
