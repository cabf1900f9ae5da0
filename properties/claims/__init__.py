"""The built-in claims, a module for each area of the papers."""
