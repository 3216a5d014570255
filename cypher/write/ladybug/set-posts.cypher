// Replace posts.
LOAD FROM $rows
MATCH (p:Post {key: key})
SET p.story = story, p.post = post, p.parent = parent, p.answers = answers, p.link = link, p.kind = kind,
    p.user = user, p.at = at, p.text = text, p.title = title, p.summary = summary, p.url = url,
    p.image_url = image_url, p.domain = domain, p.edition = edition, p.deleted = deleted
