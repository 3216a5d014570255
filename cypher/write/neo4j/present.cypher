// What the open transactions stand for.
SHOW TRANSACTIONS YIELD metaData RETURN metaData.graphfnd
