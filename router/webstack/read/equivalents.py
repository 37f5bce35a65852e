"""Links that lead to the same page: wrappers, trackers, AMP caches and YouTube forms."""

import re
from urllib.parse import parse_qs, unquote_plus

from ada_url import URL

# Only exact names that never select content. `ref`, `source`, `id` and `utm_zone` do on some sites.
_TRACKER = re.compile(
    r"utm_(source|medium|campaign|term|content|id|source_platform|creative_format|marketing_tactic|name|reader)"
    r"|mtm_(source|medium|campaign|keyword|kwd|content|cid|group|placement)|pk_(campaign|kwd|source|medium)"
    r"|hsa_(acc|cam|grp|ad|src|tgt|kw|mt|net|ver)|_hs(enc|mi)|__hs(sc|tc|fp)|mc_[ce]id|_g[al]"
    r"|(fb|g|d|y|tw|tt)clid|msclkid|[gw]braid|gclsrc|gad_source|srsltid|igshid|igsh|li_fat_id|mkt_tok"
    r"|vero_(id|conv)|oly_(anon|enc)_id|_openstat|s_kwcid|ref_src|wt\.mc_id",
    re.I,
)
_GOOGLE = r"(www\.)?google\.(com?\.)?[a-z]{2,3}"
# Host and path of a redirect wrapper, and the parameters that may hold its destination.
_WRAPPERS = [
    (re.compile(pattern), names)
    for pattern, names in [
        (rf"{_GOOGLE}/url", ("q", "url")),
        (r"((l|lm|m|www)\.)?(facebook|messenger)\.com/l\.php", ("u",)),
        (r"l\.(instagram\.com|threads\.net)/", ("u",)),
        (r"((html|lite|www)\.)?duckduckgo\.com/l/?", ("uddg",)),
        (r"(www\.)?youtube\.com/redirect", ("q",)),
        (r"(www\.)?linkedin\.com/(redir/redirect|safety/go)/?", ("url",)),
        (r"out\.reddit\.com/.*", ("url",)),
        (r"steamcommunity\.com/linkfilter/?", ("u", "url")),
        (r"[\w.-]+\.safelinks\.protection\.outlook\.com/", ("url",)),
    ]
]
_AMP_CACHE = re.compile(
    rf"(?:{_GOOGLE}/amp|[\w.-]*cdn\.ampproject\.org/[cv])/(?P<tls>s/)?(?P<rest>[^/]+\..+)"
)
_YOUTUBE = re.compile(r"((www|m|music)\.)?youtube(-nocookie)?\.com")
_VIDEO_ID = re.compile(r"[\w-]{11}", re.ASCII)


def destination(url: URL) -> str | None:
    """Where a wrapper, an AMP cache or a short video link leads."""
    place = url.hostname + url.pathname
    for pattern, names in _WRAPPERS:
        if pattern.fullmatch(place):
            query = parse_qs(url.search[1:])
            found = (value for name in names for value in query.get(name, ()))
            return next((value for value in found if value.lower().startswith(("http://", "https://"))), None)
    if amp := _AMP_CACHE.fullmatch(place):
        return f"{'https' if amp['tls'] else 'http'}://{amp['rest']}{url.search}"
    if video := _video_id(url):
        watch = f"https://www.youtube.com/watch?v={video}"
        return None if watch == url.href else watch
    return None


def _video_id(url: URL) -> str | None:
    first, _, rest = url.pathname.strip("/").partition("/")
    if url.hostname == "youtu.be":
        video = first
    elif not _YOUTUBE.fullmatch(url.hostname):
        return None
    elif first == "watch":
        video = parse_qs(url.search[1:]).get("v", [""])[0]
    else:
        video = rest if first in ("shorts", "embed", "live", "v") and rest != "videoseries" else ""
    return video if _VIDEO_ID.fullmatch(video) else None


def without_trackers(query: str) -> str:
    """The other parameters stay byte for byte and in order, or a signed URL would break."""
    return "&".join(pair for pair in query.split("&") if not _TRACKER.fullmatch(_name(pair)))


def cache_key(url: URL) -> str:
    # A stable sort by name alone: the order of a repeated parameter's values can matter.
    query = "&".join(sorted(filter(None, url.search[1:].split("&")), key=_name))
    path = url.pathname
    rest = re.sub(r"%[0-9a-fA-F]{2}", _plain_escape, f"{path}?{query}" if query else path)
    return f"{url.protocol}//{url.host}{rest}{url.hash}"


def _name(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0])


def _plain_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if re.fullmatch(r"[\w.~-]", character, re.ASCII) else escape[0].upper()
