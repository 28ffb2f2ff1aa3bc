"""Results in, figures out. A figure is a plain dictionary in Plotly's schema, and never calls a model."""
