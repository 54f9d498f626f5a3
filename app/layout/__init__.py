"""The user's document, its edits and its file format."""
