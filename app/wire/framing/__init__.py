"""What each provider wraps around a prompt, and which of its options are part of the cache key."""
