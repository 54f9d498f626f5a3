"""Reading what users paste and open."""
