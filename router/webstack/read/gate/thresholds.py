"""Every number by which the gate decides. `python -m bench.gate` shows what a change does.

A page's *substance* is its own text in words, in which labels count half and menus not at all.
"""

from webstack_common.evidence import AMPLE_WORDS, Authorship

# fmt: off
# The page's text
RECOVERED_WORDS = 50         # From embedded data. Fewer are a shell's description.
BARE_WORDS = 7               # With less substance, a dialog is the page.
OPENING_WORDS = 40           # The prose in which a wall states its business.
HEADLINE_PROSE_WORDS = 16    # A heading after more prose than this is no headline.
CORE_WORDS = 60              # The longest notice that is judged apart from the site's frame.
STORY_WORDS = 20             # Prose under the title that makes the page its own.
LABEL_WORDS = 10             # The longest title that only names a wall.
ANNOUNCEMENT_SPARE_WORDS = 6 # What a headline may have beside a wall's notice.
PAIR_LINE_WORDS = 45         # The longest line in which a subject and a state make a notice.
PAIR_GAP_CHARS = 40
GLUE_CHARS = 4               # A word this short adds nothing to a headline.
LEAST_CARDS = 3              # Suggestions have this many links, and one in every CARD_LINES lines.
CARD_LINES = 5
CARD_SPARE_SENTENCES = 2     # Beyond one for each link.
SUGGESTING_WORDS = 12        # The longest line that introduces suggestions.

# Walls. One sign has a strength of 2.
OUTWEIGHED_WORDS = {2: 35, 3: 70, 4: 120, 5: 220, 6: 400, 7: AMPLE_WORDS - 1}  # By strength.
REPEATED_SIGN = (0, 2, 3)    # By the number of times.
VENDOR_SIGN = 7              # A vendor's markup, or the title of a stock page.
STATUS_SIGN = 2
LOGIN_FORM_SIGN = 2
CAPTCHA_SIGN = 3
STATUS_LINE_SIGN = 3         # A line such as "Error 503".
RETRY_SIGN = 2               # "Wait a minute", beside a notice about too many requests.
SUGGESTIONS_SIGN = 1
ERROR_NAME_SIGN = 2
DOMAIN_TITLE_SIGN = 2
MOST_HINTS_SIGN = 3
LEAST_HINTS = 3
EXPLAINING_COUNTERSIGN = 2
AUTHORSHIP_COUNTERSIGNS: dict[Authorship, int] = {
    "code": 2, "steps": 2, "table": 1, "sections": 1, "date": 1, "samples": 5,
}
HEADLESS_WALL_WORDS = 220    # With more, words count only under a headline, or beside another sign.
PLAIN_TEXT_WORDS = 250       # Of prose: too much for that, or for a shell.
CLOUDFLARE_WORDS = 400
LOGIN_LINK_WORDS = 15        # A login with no field to fill in has less substance.
LONE_LABEL_WORDS = 15        # With less substance, a line that names a wall is a whole sign.
SAMPLE_WALLS = 3             # A page with the notices of this many shows samples.
FIRST_LINES = 12             # Where a long page says that it is gone.
SLUG_WORDS = 3               # A path that ends in this many is an article's.
PLAIN_WALL_CHARS = 1500      # The longest wall that is sent as text.

# Short pages, sentence by sentence. A likely message has a strength of 1, and a sure one of 2.
NOTICE_PAGE_WORDS = 130      # The most substance that is weighed so.
LIKELY_MESSAGE = 0.4         # The classifier's probability.
FAIR_MESSAGE = 0.6           # Enough under a page's own title.
SURE_MESSAGE = 0.8
CERTAIN_MESSAGE = 0.95       # Enough for a headline over a text on other matters.
PLAIN_SENTENCE = 0.3         # With less, it is surely no wall's.
NOTICE_OUTWEIGHS_WORDS = {1: 3, 2: 8, 3: 10, 4: 25, 5: 45, 6: 80}  # Of other text, by strength.
STATEMENT_WORDS = 5          # A shorter sentence is a label.
CLAUSE_WORDS = 4
PREAMBLE_WORDS = 14          # What a wall may say before its message.
REPORT_WORDS = 10            # On other matters, under a wall's title.
AGE_FORM_SIGN = 2            # Yes and no, or a date of birth.
UNTITLED_SIGN = 2            # A headline that is certainly a message, and is not the title.
UNLISTED_SIGN = 2            # A message as a headline, on a page that search engines must not list.
OWN_TITLE_COUNTERSIGN = 2
HEADER_WORDS = 25            # A longer header is a menu.
BYLINE_WORDS = 16
NAME_WORDS = 2               # An author, or the age of a post.
DOUBTFUL_WORDS = 60          # The longest page that is warned of, for a headline like a wall's.

# Consent
CONSENT_WORDS = 500
CONSENT_STRAY_WORDS = 12     # On other matters, or else this share of the words on consent:
CONSENT_STRAY_SHARE = 0.75
CONSENT_BUTTON_WORDS = 5
CONSENT_MENU_WORDS = 100     # With more in links, the page is an index under a banner.

# Region pickers
PICKER_PROSE_WORDS = 70
PICKER_LABEL_WORDS = 2       # Of other text, for each choice.
PICKER_GREETING_WORDS = 15   # The most prose on other matters, where no headline asks for a choice.
PICKER_LOCALES = 5           # Links that tell without a word, if they are this share of all choices:
PICKER_LOCALE_SHARE = 0.7
PICKER_SENTENCE_WORDS = 4    # A shorter prompt is the label of a menu.
PICKER_OTHER_LINKS = 12

# Shells
SHELL_WORDS = (4, 20, 45, 90)  # The most substance, by the number of signs that content is missing.
SETTLED_SHELL_WORDS = 8      # For each sign, when no script is still to run.
BLANK_PAGE_WORDS = 25        # Around an empty holder of content.
REDIRECT_WORDS = 50
THIN_WORDS = 50              # And as many again for each sign.
DIALOG_ARTICLE_WORDS = 150
PLACEHOLDER_WORDS = 60
ELLIPSIS_WORDS = 3           # As in "Fetching your orders…".
BARE_LOADING_WORDS = 1       # A longer placeholder has an ellipsis, or names data.
SUBJECT_WORDS = 3            # A shorter title names no subject.

# Paywalls
TEASER_WORDS = (0, 120, 300, 500)  # The longest teaser, by the number of signs.
LEAST_TEASER_WORDS = 15
CUT_SHARE = 0.5              # Of its declared length. An article with less is a teaser.
WHOLE_SHARE = 0.9            # With more, it is whole.
LEAST_DECLARED_WORDS = 50
FREE_BODY_WORDS = 45         # Text under a notice that shows it to be a banner.
FREE_BODY_LINES = 6          # Under an offer of other content, any number will do.
PAYWALL_NOTICE_WORDS = 60
BADGE_WORDS = 4              # As in "Member-only story".
PARAGRAPH_WORDS = 35
ENDING_CHARS = 1000
# fmt: on
