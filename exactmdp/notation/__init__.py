"""Reading numbers, expressions and statements, and writing results as text, JSON, LaTeX and HTML."""
