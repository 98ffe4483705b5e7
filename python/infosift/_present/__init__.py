"""Shows results as text, HTML and charts."""
