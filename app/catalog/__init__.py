"""Models, their cache rules and prices, and what a call costs."""
