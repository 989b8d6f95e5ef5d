"""The immutable MDP, and the policies, episodes and grid worlds that go with it."""
