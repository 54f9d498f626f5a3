"""The full-screen presentation of the savings."""
