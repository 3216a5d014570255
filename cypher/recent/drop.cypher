// Remove the table, once its rows have been read.
DROP TABLE RECENT
