"""From what people type to sympy objects. No text is ever run."""
