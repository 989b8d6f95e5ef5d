"""Models, policies and episodes in files and in other libraries."""
