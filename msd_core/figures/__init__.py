"""Data in, a plotly figure out. No WebGL traces: the dashboard's content policy blocks them."""
