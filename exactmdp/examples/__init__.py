"""The built-in models. Most are YAML files in this folder."""
