"""The proofs of the built-in claims. Each gives the facts from which its claim follows."""
