"""The Design page: blocks, their editors and the cache map."""
