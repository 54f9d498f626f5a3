"""Model data, examples, icons and the report template."""
