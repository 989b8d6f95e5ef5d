"""Questions about a known model: values, optimal policies, regions, worked steps and certificates."""
