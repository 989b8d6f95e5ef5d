"""Games given as rules, and the dice games built on them."""
