"""Tables as people save them: any separator, a title above the header, dates in any spelling."""
