"""Posts as collectors save them."""
