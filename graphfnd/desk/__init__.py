"""The review desk: pages and a JSON API over `Project`, with no logic of their own."""
