"""Questions put to the graph, pictures of it, and ways to take it elsewhere."""
