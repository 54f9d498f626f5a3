"""The Test page: experiments with real calls."""
