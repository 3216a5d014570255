// Erase posts.
UNWIND $keys AS wanted
MATCH (p:Post {key: wanted}) DELETE p
