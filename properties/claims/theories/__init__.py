"""What proofs take for any objective, problem or class, and the definitions of its quantities."""
