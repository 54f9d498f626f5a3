"""Each API's request bodies and replies."""
