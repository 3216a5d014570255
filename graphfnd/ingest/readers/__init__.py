"""A reader looks at one folder and yields the records in it, or nothing if the layout is not its own."""
