import json

import pytest

from tests.support.renderer import ScriptedWorker
from tests.support.sources import PROSE, fell_through, is_empty_list, page, steps, subject

VIDEO = "dQw4w9WgXcQ"
DETAILS = {"videoId": VIDEO, "title": "A talk", "author": "Ana", "lengthSeconds": "3725", "viewCount": "12"}
CAPTIONS = """<transcript><text start="0.5" dur="2">it&amp;#39;s</text><text start="3" dur="2">a start</text>
<text start="3700" dur="2">the end</text></transcript>"""


def embedding(name, data):
    return page(f'{PROSE}<script>var {name} = {json.dumps(data)};set({{"INNERTUBE_API_KEY":"pub"}})</script>')


def player(*tracks):
    captions = {"playerCaptionsTracklistRenderer": {"captionTracks": tracks}}
    return {"playabilityStatus": {"status": "OK"}, "captions": captions}


def track(language, kind=None, extra=""):
    url = f"https://www.youtube.com/api/timedtext?lang={language}{kind or ''}{extra}&fmt=srv3"
    return {"baseUrl": url, "languageCode": language, "kind": kind}


@pytest.fixture
def youtube(internet):
    site = internet.site("www.youtube.com")
    rules = "User-agent: *\nDisallow: /youtubei/\nDisallow: /api/\nDisallow: /results"
    site.serve("/robots.txt", rules, content_type="text/plain")
    details = DETAILS | {"shortDescription": "# Not a heading\nA }; brace"}
    site.serve("/watch", embedding("ytInitialPlayerResponse", {"videoDetails": details}))
    site.serve("/youtubei/v1/player?key=pub", player(track("de"), track("en", "asr"), track("en")))
    site.serve("/api/timedtext?lang=en", CAPTIONS, content_type="text/xml")
    return site


async def test_video_says_why_it_has_no_transcript(youtube, extract):
    source = await extract(f"https://youtu.be/{VIDEO}")
    assert (
        source.markdown
        == "# A talk\n\n- Author: Ana\n- Duration: 1:02:05\n- Views: 12\n\n\\# Not a heading\nA }; brace"
    )
    assert "WEBSTACK_ROBOTS_EXEMPT_SITES" in source.warnings[0]
    assert [seen.path for seen in youtube.requests] == ["/robots.txt", "/watch"]


async def test_exempt_site_gives_the_written_track_in_the_spoken_language(youtube, reader):
    source = await (await reader(robots_exempt_sites="youtube.com"))(f"https://youtu.be/{VIDEO}")
    assert source.markdown.endswith("## Transcript (en)\n\n[0:00] it's a start\n\n[1:01:40] the end")
    assert json.loads(youtube.hits("/youtubei/v1/player")[0].body)["videoId"] == VIDEO


@pytest.mark.parametrize(
    ("reply", "acceptance", "warning"),
    [
        ({"body": player()}, "accepted", "no captions"),
        ({"body": player(track("en", extra="&exp=xpe"))}, "partial", "blocked_bot"),
        ({"status": 429}, "partial", "rate_limited"),
        ({"body": {}}, "partial", "parse_failed"),
    ],
)
async def test_missing_transcript_leaves_the_metadata(youtube, reader, reply, acceptance, warning):
    youtube.serve("/youtubei/v1/player?key=pub", **reply)
    source = await (await reader(robots_exempt_sites="youtube.com"))(f"https://youtu.be/{VIDEO}")
    assert (subject(source)["title"], source.acceptance) == ("A talk", acceptance)
    assert warning in source.warnings[0]


async def test_removed_and_rotted_videos(youtube, extract):
    youtube.serve("/watch", embedding("ytInitialPlayerResponse", {"playabilityStatus": {"status": "ERROR"}}))
    assert (await extract(f"https://youtu.be/{VIDEO}")).error.reason == "soft_404"
    youtube.serve("/watch", page())
    assert fell_through(await extract(f"https://youtu.be/{VIDEO}", fresh=True), "youtube", "parse_failed")


async def test_playlist_in_both_forms_says_that_more_follow(youtube, extract):
    old = {"playlistVideoRenderer": {"videoId": VIDEO, "title": {"runs": [{"text": "One"}]}}}
    about = {"lockupMetadataViewModel": {"title": {"content": "Two"}}}
    new = {"lockupViewModel": {"contentId": "abcdefghijk", "metadata": about}}
    metadata = {"playlistMetadataRenderer": {"title": "Talks"}}
    data = {"contents": {"tabs": [[old, new, {"continuationItemViewModel": {}}]]}, "metadata": metadata}
    source = await extract(youtube.serve("/playlist?list=PL1", embedding("ytInitialData", data)))
    watch = "https://www.youtube.com/watch?v="
    assert source.markdown == f"# Talks\n\n- [One]({watch}{VIDEO})\n- [Two]({watch}abcdefghijk)"
    assert source.acceptance == "partial"


async def test_empty_rotted_and_forbidden_lists(youtube, extract):
    assert is_empty_list(await extract(youtube.serve("/@new", embedding("ytInitialData", {"contents": {}}))))
    renamed = embedding("ytInitialData", {"contents": {"newRenderer": {"videoId": VIDEO}}})
    assert fell_through(await extract(youtube.serve("/@old/videos", renamed)), "youtube", "parse_failed")
    assert steps(await extract(youtube.url("/results?search_query=a"))) == [
        ("trafilatura", "robots_disallow")
    ]


BOT_CHECK = {"status": "LOGIN_REQUIRED", "reason": "Sign in to confirm you’re not a bot"}


@pytest.mark.parametrize(
    ("wall", "reason"),
    [
        (embedding("ytInitialPlayerResponse", {"playabilityStatus": BOT_CHECK}), "blocked_bot"),
        (page(f'{PROSE}<form action="https://consent.youtube.com/save"></form>'), "cookie_wall"),
    ],
)
async def test_a_wall_is_named_and_a_browser_may_get_past_it(youtube, reader, wall, reason):
    url = youtube.serve(f"/watch?v={VIDEO}", wall)
    error = (await (await reader())(url)).error
    assert error.reason == reason and "YouTube asks" in error.message
    with ScriptedWorker(embedding("ytInitialPlayerResponse", {"videoDetails": DETAILS})) as browser:
        extract = await reader(tiers="1,3", tier3_url=browser.url(""), worker_token="x")
        source = await extract(url)
        assert (source.tier, source.title, source.acceptance) == ("adapter:youtube", "A talk", "accepted")
        browser.answer = page()
        source = await extract(url, fresh=True)
    assert source.acceptance == "partial" and "transcript could not be read" in source.warnings[0]


async def test_an_age_check_is_no_bot_check(youtube, extract):
    status = BOT_CHECK | {"reason": "Sign in to confirm your age"}
    youtube.serve("/watch", embedding("ytInitialPlayerResponse", {"playabilityStatus": status}))
    assert (await extract(f"https://youtu.be/{VIDEO}")).error.reason == "login_required"
