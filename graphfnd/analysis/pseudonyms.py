"""An export with no id or address that can be looked up to find an account."""

import hashlib
import os
import secrets

import polars as pl

KEY_VARIABLE = "GRAPHFND_PSEUDONYM_KEY"

_MASKS = {
    r"(?i)(https?:|www\.)[!-~]*|[a-z0-9-]+(\.[a-z0-9-]+)*\.[a-z]{2,}/[!-~]*": "[link]",
    r"[\w.+-]+@[\w-]+(\.[\w-]+)+": "[address]",
    r"[@＠][\w-]+([.@][\w-]+)*|\bu/[\w-]+": "@user",
    r"\d{8,}": "[number]",
}


def pseudonymised(tables: dict[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """A story's id may be a post's, and a picture is named by a hash that others can work out, so both go too."""
    secret = hashlib.sha256(os.environ.get(KEY_VARIABLE, "").encode() or secrets.token_bytes()).digest()

    def hashed(*columns: str, prefix: str = "pseudonym:") -> pl.Expr:
        def code(value: str | None) -> str | None:
            return value and prefix + hashlib.blake2b(value.encode(), key=secret, digest_size=12).hexdigest()

        return pl.col(*columns).map_batches(
            lambda values: pl.Series(list(map(code, values.to_list())), dtype=pl.String), pl.String
        )

    words = pl.col("title", "text")
    for pattern, mask in _MASKS.items():
        words = words.str.replace_all(pattern, mask)
    stories = tables["stories"].drop("url", "image", "image_url")
    engagements = tables["engagements"].drop("text").with_columns(hashed("post", "parent", prefix=""))
    # Sorted anew, since the order of the rows followed the real ids.
    return {
        "stories": stories.with_columns(hashed("key"), words).sort("key"),
        "users": tables["users"].select(hashed("key")).sort("key"),
        "engagements": engagements.with_columns(hashed("user", "story")).sort("story", "user", "post", "at"),
        "follows": tables["follows"].with_columns(hashed("follower", "followed")).sort("follower", "followed"),
        "verdicts": tables["verdicts"].drop("note", "url").with_columns(hashed("key", "story", "by")).sort("key"),
        "scores": tables["scores"].with_columns(hashed("story")).sort("run", "story"),
    }
