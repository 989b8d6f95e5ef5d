"""Solitaire Yahtzee and its small variants."""
