"""Which frames are content. Tier 1 and the browsers share these, so each pattern is JavaScript too."""

from typing import Literal

from pydantic import BaseModel, Field

_NOUNS = {"page": "a frame", "file": "a document", "video": "a video or a recording"}


class Embed(BaseModel, frozen=True):
    kind: Literal["page", "file", "video"]
    url: str = Field(repr=False)
    is_the_page: bool = False
    """The page is only its wrapper."""

    @property
    def warning(self) -> str:
        return f"The page embeds {_NOUNS[self.kind]} that is not included: {self.url}"


MIN_WIDTH_PX = 120
MIN_HEIGHT_PX = 60
ADVERT_SIZES = (
    "300x250",
    "336x280",
    "728x90",
    "970x90",
    "970x250",
    "468x60",
    "160x600",
    "300x600",
    "320x100",
)

_ADVERT_NAMES = (
    "ad",
    "ads",
    "advert",
    "advertisement",
    "ad-slot",
    "ad-container",
    "adsbygoogle",
    "sponsored",
)
BESIDE_CONTENT = ",".join(
    [
        "nav,aside,footer,body>header,dialog,noscript,template",
        "[role=banner],[role=navigation],[role=complementary],[role=contentinfo],[role=dialog]",
        "[id=sidebar i],[class~=sidebar i],[id=footer i],[class~=footer i],[class~=newsletter i]",
        "[id^=google_ads],[id^=div-gpt-ad],[id^=aswift_],[data-ad-slot],[data-ad-unit]",
        "iframe[title*=advertisement i],iframe[title*='ad content' i],iframe[title*=captcha i]",
        "iframe[title*='chat widget' i],iframe[title*='live chat' i],iframe[title*=newsletter i]",
        *(f"[class~={name} i],[id={name} i]" for name in _ADVERT_NAMES),
    ]
)
"""A CSS selector. A frame that it matches, or that is inside a match, is not content."""

_HOST = r"^https?://([^/?#]*\.)?"
CAPTCHA_URL = (
    rf"{_HOST}(hcaptcha\.com|challenges\.cloudflare\.com|captcha-delivery\.com|recaptcha\.net"
    r"|google\.com/recaptcha|arkoselabs\.com)/"
)
WIDGET_URL = (
    rf"{_HOST}(doubleclick\.net|googlesyndication\.com|googletagmanager\.com|amazon-adsystem\.com|adnxs\.com"
    r"|criteo\.(com|net)|taboola\.com|outbrain\.com|disqus\.com|addthis\.com|addtoany\.com|sharethis\.com"
    r"|intercom\.io|tawk\.to|drift\.com|zendesk\.com/embeddable|livechatinc\.com|trustpilot\.com/trustboxes"
    r"|js\.stripe\.com|paypal\.com|ghbtns\.com"
    r"|accounts\.google\.com|giscus\.app|utteranc\.es|list-manage\.com|substack\.com/embed)([/:?#]|$)"
    r"|/plugins/(like|share_button|page|comments)|/widgets/(tweet|follow)_button"
    r"|^https?://ads?\.|/(ads?|adverts?|adserver|banners?)/|/widgets?/|/jetpack-comment/|embeds\.beehiiv\.com"
    r"|/maps/(d/(u/\d/)?)?embed|/maps\?.*output=embed|/export/embed\.html"
)
NEVER_CONTENT_URL = f"{WIDGET_URL}|{CAPTCHA_URL}|/_Incapsula_Resource"
VIDEO_URL = (
    rf"{_HOST}(youtube(-nocookie)?\.com/embed|videopress\.com/embed|dailymotion\.com/(embed|player)|wistia\.(net|com)"
    r"|loom\.com/embed|players?\.[^/?#]+\.|embed\.ted\.com"
    r"|w\.soundcloud\.com|open\.spotify\.com/embed|embed\.podcasts\.apple\.com)|\.(mp4|webm|ogv|mov|m3u8)([?#]|$)"
)
DOCUMENT_URL = r"\.(pdf|docx?|xlsx?|pptx?|od[tsp])([?#&]|$)|/viewer\.html\?(.*&)?file="
"""A file, or a viewer of one."""
