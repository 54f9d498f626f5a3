"""Tokenizers, incremental counting, images and PDFs."""
