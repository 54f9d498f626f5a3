"""Bringing in what the user pastes or drops, and the usage that a log reports."""
