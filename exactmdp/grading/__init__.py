"""Judge claims about a model, mark a class, and decide claims for all values of a symbol."""
