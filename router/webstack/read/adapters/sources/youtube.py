"""YouTube: a video's metadata and transcript, or the videos of a playlist, a channel or a search."""

import json
import re
from collections.abc import Iterator
from html import unescape
from typing import Any
from urllib.parse import parse_qs, urlencode
from xml.etree import ElementTree

from webstack.read.adapters.call import Call
from webstack.read.adapters.compose import detail, item_list
from webstack.read.adapters.errors import SHAPE_CHANGED, Fact, Failed, anchor
from webstack.read.adapters.service import WEB, Service
from webstack.read.adapters.settings import AdapterSettings
from webstack.read.target import Target
from webstack_common.failures import Failure, Reason
from webstack_common.items import Item, inline, item, join_blocks, number, paragraphs, section
from webstack_common.wire import Document

READS_ANY_TIER = True

_HOSTS = ("www.youtube.com", "youtube.com", "m.youtube.com")
_PATH = re.compile(
    r"/watch|/playlist|/results|/(?:@[^/]+|(?:channel|c|user)/[^/]+)(?:/(?:featured|videos|streams|playlists))?/?"
)
_SITE = Service("https://www.youtube.com")
# The captions that the web player is offered need a token that only a browser can make.
_CLIENT = {"client": {"clientName": "ANDROID", "clientVersion": "20.10.38"}}
_API_KEY = re.compile(r'"INNERTUBE_API_KEY":\s*"([\w-]+)"')
_CONSENT_FORM = re.compile(r'<form[^<>]*action="https://consent\.(?:youtube|google)\.com/')
_VIDEOS = ("videoRenderer", "playlistVideoRenderer", "gridVideoRenderer", "compactVideoRenderer")
_PARAGRAPH_SECONDS = 30
_LATER = "Try again later, or use another source."
_NO_TRANSCRIPT = (
    "There is no transcript here, because YouTube's robots.txt forbids fetching captions."
    " The operator can list youtube.com in WEBSTACK_ROBOTS_EXEMPT_SITES."
)


def match(target: Target, settings: AdapterSettings) -> re.Match[str] | None:
    return _PATH.fullmatch(target.path) if target.host in _HOSTS else None


async def read(call: Call, path: re.Match[str]) -> Document:
    call.lacking = "The video's details and transcript" if path[0] == "/watch" else "The list of videos"
    html = (await call.page()).body.decode(errors="replace")
    if "ytInitialData" not in html and "ytInitialPlayerResponse" not in html and _CONSENT_FORM.search(html):
        raise call.walled(Failure(Reason.COOKIE_WALL, f"YouTube asks for consent first. {_LATER}"))
    if path[0] != "/watch":
        return _read_list(call, _embedded(html, "ytInitialData"))
    player = _embedded(html, "ytInitialPlayerResponse")
    if "videoDetails" not in player:
        failure = _why_unplayable(player["playabilityStatus"])
        raise call.walled(failure) if failure.reason is Reason.BLOCKED_BOT else Failed(failure)
    subject, transcript = _video(player), ""
    if "www.youtube.com" in call.tools.fetcher.robots_exempt:
        with call.optional("The transcript", cuts=True):
            transcript = await _read_transcript(call, html, player["videoDetails"]["videoId"])
    else:
        call.warnings.append(_NO_TRANSCRIPT)
    return detail(
        "youtube", subject, paragraphs(player["videoDetails"].get("shortDescription", "")), transcript
    )


async def _read_transcript(call: Call, html: str, video: str) -> str:
    query = urlencode({"key": key[1]}) if (key := _API_KEY.search(html)) else ""
    player = await call.json(
        _SITE, f"/youtubei/v1/player?{query}", body={"context": _CLIENT, "videoId": video}
    )
    if player["playabilityStatus"]["status"] != "OK":
        raise Failed(_why_unplayable(player["playabilityStatus"]))
    tracks = player.get("captions", {}).get("playerCaptionsTracklistRenderer", {}).get("captionTracks")
    if not tracks:
        call.warnings.append("The video has no captions, so there is no transcript.")
        return ""
    track = _best_track(tracks)
    if "exp=xpe" in track["baseUrl"]:  # It would answer with nothing, for want of the token.
        raise Failed(Failure(Reason.BLOCKED_BOT))
    captions = await call.get(WEB, track["baseUrl"].replace("&fmt=srv3", ""))
    if captions.cut:
        raise Failed(Failure(Reason.TOO_LARGE))
    kind = ", automatic" if track.get("kind") == "asr" else ""
    text = anchor(join_blocks(*_timed_paragraphs(captions.body)), str)
    return section(f"Transcript ({inline(track['languageCode'])}{kind})", text)


def _embedded(html: str, name: str) -> Any:
    if not (found := re.search(rf"""{name}(?:["']\])?\s*=\s*(?=\{{)""", html)):
        raise Failed(SHAPE_CHANGED)
    return json.JSONDecoder().raw_decode(html, found.end())[0]


def _why_unplayable(playability: Any) -> Failure:
    if playability["status"] == "ERROR":
        return Fact(Reason.SOFT_404, "The video is unavailable or was removed.")
    if playability["status"] != "LOGIN_REQUIRED":
        return SHAPE_CHANGED
    if re.search(r"\b(?:private|age)\b", f"{playability.get('reason')} {playability.get('messages')}", re.I):
        return Fact(Reason.LOGIN_REQUIRED)
    return Failure(
        Reason.BLOCKED_BOT, f"YouTube asks this address to sign in, to show that it is no bot. {_LATER}"
    )


def _video(player: Any) -> Item:
    video, more = player["videoDetails"], player.get("microformat", {}).get("playerMicroformatRenderer", {})
    seconds = int(video.get("lengthSeconds", 0))
    return item(
        "video",
        title=video["title"],
        author=video.get("author"),
        published=more.get("publishDate"),
        duration=_clock(seconds) if seconds else None,
        views=number(video.get("viewCount")),
        category=more.get("category"),
    )


def _best_track(tracks: list[Any]) -> Any:
    """The automatic track is in the spoken language. One that a person wrote in that language is better."""
    spoken = next((track for track in tracks if track.get("kind") == "asr"), tracks[0])["languageCode"][:2]
    return min(tracks, key=lambda track: (track["languageCode"][:2] != spoken, track.get("kind") == "asr"))


def _timed_paragraphs(xml: bytes) -> Iterator[str]:
    """A time for every caption would double the tokens."""
    started, lines = 0.0, list[str]()
    for caption in ElementTree.fromstring(xml).iter("text"):
        start = float(caption.attrib["start"])
        if lines and start - started >= _PARAGRAPH_SECONDS:
            yield f"[{_clock(started)}] {inline(' '.join(lines))}"
            lines = []
        started = started if lines else start
        lines.append(re.sub(r"</?(?:i|b|u|font)\b[^<>]*>", "", unescape(caption.text or "")))
    if lines:
        yield f"[{_clock(started)}] {inline(' '.join(lines))}"


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


def _read_list(call: Call, data: Any) -> Document:
    if "contents" not in data and any(
        key == "type" and value == "ERROR" for key, value in _fields(data["alerts"])
    ):
        raise Failed(Fact(Reason.SOFT_404, "The playlist or the channel does not exist, or is private."))
    fields = list(_fields(data["contents"]))
    entries = (_entry(key, value) for key, value in fields if key in (*_VIDEOS, "lockupViewModel"))
    videos = list({entry["url"]: entry for entry in entries}.values())
    keys = {key for key, _ in fields}
    if not videos and keys & {"videoId", "contentId"}:  # Videos are there, in a form that is new.
        raise Failed(SHAPE_CHANGED)
    if videos and keys & {"continuationItemRenderer", "continuationItemViewModel"}:
        call.cut(f"Only the first {len(videos)} entries are here. YouTube loads the rest by script.")
    title = next((value for key, value in _fields(data.get("metadata")) if key == "title"), None)
    words = parse_qs(call.target.query).get("search_query")
    return item_list("youtube", f"Search: {words[0]}" if words else title or "YouTube", videos)


def _fields(data: Any) -> Iterator[tuple[str, Any]]:
    """In the page's order, at any depth: the layout around the entries changes often."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield key, value
            yield from _fields(value)
    elif isinstance(data, list):
        for value in data:
            yield from _fields(value)


def _entry(form: str, entry: Any) -> Item:
    if form in _VIDEOS:
        return item(
            "video",
            title=_text(entry["title"]),
            url=f"{_SITE.base_url}/watch?v={entry['videoId']}",
            author=_text(entry.get("ownerText") or entry.get("shortBylineText")),
            duration=_text(entry.get("lengthText")),
            details=[
                text for name in ("viewCountText", "publishedTimeText") if (text := _text(entry.get(name)))
            ],
        )
    about, name = entry["metadata"]["lockupMetadataViewModel"], entry["contentId"]
    kind, path = ("video", "watch?v=") if len(name) == 11 else ("playlist", "playlist?list=")
    details = [
        _text(value)
        for key, value in _fields(about.get("metadata"))
        if key == "text" and isinstance(value, dict)
    ]
    return item(kind, title=_text(about["title"]), url=f"{_SITE.base_url}/{path}{name}", details=details)


def _text(label: Any) -> str:
    label = label or {}
    return str(
        label.get("simpleText")
        or label.get("content")
        or "".join(run["text"] for run in label.get("runs", []))
    )
