"""Pictures of a graph: one layout, drawn as SVG or by Altair; and Graphviz's language."""
