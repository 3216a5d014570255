// The fact-checks with these ids.
// Returns: id text, claim text, title text, rating text, publisher text, url text, published_at int
// Returns: wording int, added_at float
UNWIND $keys AS wanted
MATCH (f:FactCheck {id: wanted})
RETURN f.id AS id, f.claim AS claim, f.title AS title, f.rating AS rating, f.publisher AS publisher,
       f.url AS url, f.published_at AS published_at, f.wording AS wording, f.added_at AS added_at
