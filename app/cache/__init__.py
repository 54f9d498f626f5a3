"""One model of each caching mechanism."""
