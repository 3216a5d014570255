"""The graph database: two engines behind one interface, and what is read from and written to them."""
