"""Findings, their fixes, and the optimizer."""
