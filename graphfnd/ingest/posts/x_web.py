"""X's web client, as Zeeschuimer captures it: a v1.1 tweet under `legacy`, with its parts spread round it."""

from graphfnd.ingest.posts import x_v1
from graphfnd.ingest.posts.platform import Json, Platform, dig


def _as_v1(result: Json | None) -> Json | None:
    result = dig(result, "tweet") or result  # A tweet of limited visibility is wrapped once more.
    if not result or "legacy" not in result:
        return None
    tweet, user = result["legacy"], dig(result, "core", "user_results", "result") or {}
    note = dig(result, "note_tweet", "note_tweet_results", "result") or {}
    links = [*(dig(tweet, "entities", "urls") or ()), *(dig(note, "entity_set", "urls") or ())]
    card, edits = dig(result, "card", "legacy") or {}, result.get("edit_control") or {}
    page = {value["key"]: dig(value, "value", "string_value") for value in card.get("binding_values") or ()}
    shown = [link | {"unwound": page | {"url": None}} for link in links if link.get("url") == card.get("url")]
    return tweet | {
        "id_str": result["rest_id"],
        "full_text": note.get("text") or tweet.get("full_text"),
        "entities": {"urls": shown + links},
        "user": {
            **(user.get("legacy") or {}),
            **(user.get("core") or {}),
            **(user.get("verification") or {}),
            "id_str": user.get("rest_id") or tweet.get("user_id_str"),
        },
        "retweeted_status": _as_v1(dig(tweet, "retweeted_status_result", "result")),
        "quoted_status": _as_v1(dig(result, "quoted_status_result", "result")),
        "edit_history": {"edit_tweet_ids": (edits.get("edit_control_initial") or edits).get("edit_tweet_ids") or ()},
    }


PLATFORM = Platform(
    x_v1.PLATFORM.namespace,
    x_v1.OWN_HOSTS,
    lambda result: x_v1.read(_as_v1(result) or {}),
    lambda record: "rest_id" in record and dig(record, "legacy", "full_text") is not None,
)
