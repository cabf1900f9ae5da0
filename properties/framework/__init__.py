"""Declaring, loading, searching and proving claims."""
