"""Reading files in the layouts people hold, and merging what they say into the graph."""
