"""From results to text, JSON, Markdown, CSV, HTML and LaTeX."""
