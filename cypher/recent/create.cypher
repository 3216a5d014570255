// The embedded engine's table of recent engagements, with the columns of ENGAGED. See store/recent.py.
CREATE REL TABLE IF NOT EXISTS RECENT(FROM User TO News, post STRING, parent STRING, kind STRING, at INT64, text STRING)
