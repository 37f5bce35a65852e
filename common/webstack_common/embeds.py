"""Which frames are content. Tier 1 and the browsers share these, so each pattern is JavaScript too."""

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
    r"|^https?://ads?\.|/(ads?|adverts?|adserver|banners?)/|/maps/embed|[?&]output=embed|/export/embed\.html"
)
NEVER_CONTENT_URL = f"{WIDGET_URL}|{CAPTCHA_URL}|/_Incapsula_Resource"
VIDEO_URL = (
    rf"{_HOST}(youtube(-nocookie)?\.com/embed|player\.vimeo\.com|dailymotion\.com/(embed|player)|wistia\.(net|com)"
    r"|loom\.com/embed|player\.twitch\.tv|players\.brightcove\.net|player\.bilibili\.com|embed\.ted\.com"
    r"|w\.soundcloud\.com|open\.spotify\.com/embed|embed\.podcasts\.apple\.com)|\.(mp4|webm|ogv|mov|m3u8)([?#]|$)"
)
DOCUMENT_URL = r"\.(pdf|docx?|xlsx?|pptx?|od[tsp])([?#&]|$)|/viewer\.html\?(.*&)?file="
"""A file, or a viewer of one."""
