"""One spelling for each link. Stories' ids are made from it, so a change here splits stored stories.

Not `ural`, on which `twitwi` depends too: it is under the GPL, and keeps archive wrappers and many trackers.
"""

import hashlib
import re
from urllib.parse import parse_qsl, unquote, urlsplit

NAMESPACE = "link"

_WRAPPER = re.compile(
    r"(?i)https?://(?:www\.)?(?:"
    r"(?:web\.|wayback\.)?archive\.org/web/[^/:]*/"
    r"|archive\.(?:today|is|ph|li|fo|md|vn)/(?:[^/:]+/)?(?=https?:)"
    r"|[\w.-]+\.ampproject\.org/[cv]/(?:s/)?"
    r"|google\.[a-z.]+/amp/(?:s/)?"
    r"|(?:12ft\.io|removepaywall\.com|outline\.com)/(?=https?:)"
    r"|(?:google\.[a-z.]+/url|lm?\.(?:facebook|instagram)\.com/(?:l\.php)?|out\.reddit\.com/[^?]*|youtube\.com/redirect)"
    r"\?(?:[^#]*&)?(?:q|u|url)=(?P<quoted>https?(?::|%3A)[^&#]+).*"
    r")"
)
_EDITION = re.compile(r"(?<![^.])(?:www\d?|m|mobile|amp)\.(?=[^.]+\.)")
_AMP_PATH = re.compile(r"(?i)/amp(?=/|$)|[._]amp(?=/?$|\.html?$)|/index\.(?:html?|php)$")
_VIDEO = re.compile(r"(?:youtu\.be/|youtube\.com/(?:shorts/|live/|embed/|watch\?(?:.*&)?v=))([\w-]+)")
_TRACKING = re.compile(
    r"(?i)(?:utm|mtm|pk|pm|mc|at|ns|hss|amp)(?:_.*)?|_.*|.*clid|.*cmp(?:id)?|.*campaign.*|.*session_?id|ref|ref[_elis].*"
    r"|[ionx]cid|(?:ta|sm|ak|ce|link|msock|mibext|igsh)id|igsh|si|smtyp|mkt_tok|ito|xtor|sr_share|share.*|via|source|src"
    r"|from|feature|outputtype|guce_.*|guccounter|unlocked_article_code|gift|rdt|s_cid|wt\..*|echobox|mod|rss|mbid"
)
_EDITION_PARAMETERS = {("m", "0"), ("m", "1"), ("output", "amp"), ("mode", "amp"), ("view", "amp")}
_SLUG = re.compile(r"[^/]+(?:-[^/-]+){3}$")
_PICKS = re.compile(r"(?i)(?:article|story|post|news|doc|item|video)?_?id|a?id|p|v|page|part")
_SAME_SITE = {"twitter.com": "x.com", "old.reddit.com": "reddit.com", "np.reddit.com": "reddit.com"}
_MOST_WRAPPERS = 5


def unwrapped(url: str) -> str:
    """The page inside an archive's, AMP cache's or redirect's address."""
    url = url.strip().replace("&amp;", "&")
    for _ in range(_MOST_WRAPPERS):
        url = re.sub(r"(?i)^(https?:)/*", r"\1//", url) if re.match(r"(?i)https?:", url) else f"https://{url}"
        if not (wrapper := _WRAPPER.match(url)):
            break
        url = unquote(wrapper["quoted"]) if wrapper["quoted"] else url[wrapper.end() :]
    return url


def canonical(url: str) -> str | None:
    """As `host/path?query`. None for what is no web address."""
    try:
        parts = urlsplit(unwrapped(url))
        host, port = _EDITION.sub("", (parts.hostname or "").rstrip(".")), parts.port
    except ValueError:
        return None
    if not re.fullmatch(r"[\w.-]+\.[\w-]+", host) or parts.username:
        return None
    host = _SAME_SITE.get(host, host) + (f":{port}" if port not in (None, 80, 443) else "")
    path = _AMP_PATH.sub("", re.sub("//+", "/", unquote(parts.path))).rstrip("/")
    if video := _VIDEO.match(f"{host}{path}?{parts.query}"):
        return f"youtube.com/watch?v={video[1]}"
    # Where the path spells out a headline or names a tweet, an unknown parameter is nearly always a tracker.
    is_named = host == "x.com" or _SLUG.match(path.rpartition("/")[2][:200])
    kept = sorted(
        f"{name}={value}"
        for name, value in set(parse_qsl(parts.query, keep_blank_values=True))
        if (_PICKS.fullmatch(name) if is_named else not _TRACKING.fullmatch(name))
        and (name, value) not in _EDITION_PARAMETERS
    )
    route = (
        f"#{parts.fragment}" if re.match(r"!?/\w|!\w", parts.fragment) else ""
    )  # It picks a single-page site's page.
    return host + path + ("?" + "&".join(kept) if kept else "") + route


def host_of(link: str) -> str:
    """Of a canonical link."""
    return re.split(r"[/?#:]", link, maxsplit=1)[0]


def with_parents(host: str) -> list[str]:
    """news.example.com, then example.com."""
    labels = host.split(".")
    return [".".join(labels[start:]) for start in range(len(labels) - 1)]


def story_key(link: str) -> str:
    """Of a canonical link."""
    return f"{NAMESPACE}:{hashlib.sha256(link.encode(errors='replace')).hexdigest()[:16]}"
