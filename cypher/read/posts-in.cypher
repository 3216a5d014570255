// The posts of these stories.
// Returns: key text, story text, post text, parent text, answers text, link text, kind text, user text, at int
// Returns: text text, title text, summary text, url text, image_url text, domain text, edition int, deleted bool
UNWIND $keys AS wanted
MATCH (p:Post {story: wanted})
RETURN p.key AS key, p.story AS story, p.post AS post, p.parent AS parent, p.answers AS answers, p.link AS link,
       p.kind AS kind, p.user AS user, p.at AS at, p.text AS text, p.title AS title, p.summary AS summary,
       p.url AS url, p.image_url AS image_url, p.domain AS domain, p.edition AS edition, p.deleted AS deleted
