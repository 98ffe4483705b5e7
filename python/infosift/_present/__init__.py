"""Step four: show results as text, HTML and charts."""
