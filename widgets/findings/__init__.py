"""The findings beside the editor, their previews, and two requests compared."""
