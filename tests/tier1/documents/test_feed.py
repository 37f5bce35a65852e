import pytest

from webstack_common.failures import Reason
from webstack_common.wire import ConvertOptions, Snapshot
from webstack_tier1.convert import convert
from webstack_tier1.documents.feed import convert_feed

ITEM = (
    "<item><title>Gale [warning] &amp; tides</title><link>/news/gale</link><author>Harbour Office</author>"
    "<pubDate>Fri, 01 Mar 2024 09:00:00 GMT</pubDate><description><![CDATA[<h1>Boats</h1><p>See the "
    '<a href="map">map</a>.</p><script>track()</script><p hidden>Secret</p>]]></description>'
    '<enclosure url="https://example.com/gale.mp3" type="audio/mpeg"/></item>'
)


def rss(items=ITEM, title="Harbour news", encoding="utf-8"):
    prolog = f'<?xml version="1.0" encoding="{encoding}"?>'
    return f'{prolog}<rss version="2.0"><channel><title>{title}</title>{items}</channel></rss>'.encode(
        encoding
    )


def read(body, content_type="application/xml"):
    return convert(
        Snapshot(url="https://example.com/feed", content_type=content_type, body=body), ConvertOptions()
    )


def test_rss():
    document = read(rss())
    assert document.markdown == (
        "# Harbour news\n\n"
        "## [Gale \\[warning\\] & tides](https://example.com/news/gale)\n\n"
        "2024-03-01 · Harbour Office · [Attachment](https://example.com/gale.mp3)\n\n"
        "### Boats\n\nSee the [map](https://example.com/news/map)."
    )
    assert [link.url for link in document.links] == ["https://example.com/news/gale"]
    assert (document.kind, document.title, document.cut) == ("feed", "Harbour news", False)


def test_atom_gives_the_whole_text_and_no_script_link():
    document = read(
        b'<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title><entry><title>Use &lt;b&gt;</title>'
        b'<link href="javascript:go()"/><updated>2024-03-02T00:00:00Z</updated><summary>Short</summary>'
        b'<content type="html">&lt;pre&gt;a\n  b&lt;/pre&gt;</content></entry></feed>',
        "text/html",
    )
    assert document.markdown == "# Log\n\n## Use \\<b>\n\n2024-03-02\n\n```\na\n  b\n```"


@pytest.mark.parametrize("encoding", ["windows-1251", "utf-16"])
def test_other_encodings_read_as_their_twin(encoding):
    assert read(rss(title="Порт", encoding=encoding)) == read(rss(title="Порт"))


def test_feed_that_ends_early_is_marked_as_cut():
    document = read(rss(ITEM * 2)[:-200])
    assert document.cut
    assert "Gale" in document.markdown


def test_feed_without_entries_says_so():
    assert read(rss("")).markdown == "# Harbour news\n\n*[The feed has no entries.]*"


def test_body_is_never_taken_for_a_file_or_a_url(tmp_path, site):
    (tmp_path / "feed.xml").write_bytes(rss())
    for body in (str(tmp_path / "feed.xml"), site.serve("/feed", rss())):
        assert (
            convert_feed(Snapshot(url="https://example.com/", body=body.encode())).reason
            is Reason.PARSE_FAILED
        )
    assert site.requests == []


def test_external_entity_is_not_read(tmp_path):
    (tmp_path / "private").write_text("hunter2")
    doctype = f'?><!DOCTYPE rss [<!ENTITY x SYSTEM "file://{tmp_path}/private">]>'.encode()
    document = read(rss(title="News &x;").replace(b"?>", doctype, 1))
    assert document.kind == "feed"
    assert "hunter2" not in document.markdown
