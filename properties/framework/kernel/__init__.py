"""The trusted base of every proof: terms, the rules, and what is handed to the solver."""
