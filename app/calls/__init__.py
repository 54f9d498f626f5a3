"""Test calls: SDK clients, keys, experiments and history."""
