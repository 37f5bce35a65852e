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
STORY_WORDS = 20             # Prose under the title that makes the page its own.
LABEL_WORDS = 10             # The longest title that only names a wall.
ANNOUNCEMENT_SPARE_WORDS = 6 # What a headline may have beside a wall's notice.

# Walls. One sign has a strength of 2.
OUTWEIGHED_WORDS = {2: 35, 3: 70, 4: 120, 5: 220, 6: 400, 7: AMPLE_WORDS - 1}  # By strength.
REPEATED_SIGN = (0, 2, 3)    # By the number of times.
VENDOR_SIGN = 7              # A vendor's markup, or the title of a stock page.
STATUS_SIGN = 2
LOGIN_FORM_SIGN = 2
CAPTCHA_SIGN = 3
MOST_HINTS_SIGN = 3
LEAST_HINTS = 3
EXPLAINING_COUNTERSIGN = 2
AUTHORSHIP_COUNTERSIGNS: dict[Authorship, int] = {"code": 2, "steps": 2, "table": 1, "sections": 1, "date": 1}
CLOUDFLARE_WORDS = 400
LOGIN_LINK_WORDS = 15        # A login with no field to fill in has less substance.
PLAIN_WALL_CHARS = 1500      # The longest wall that is sent as text.

# Consent
CONSENT_WORDS = 500
CONSENT_STRAY_WORDS = 12     # On other matters, or else this share of the words on consent:
CONSENT_STRAY_SHARE = 0.75
CONSENT_BUTTON_WORDS = 5
CONSENT_MENU_WORDS = 100     # With more in links, the page is an index under a banner.

# Shells
SHELL_WORDS = (4, 20, 45, 90)  # The most substance, by the number of signs that content is missing.
SETTLED_SHELL_WORDS = 8      # For each sign, when no script is still to run.
REDIRECT_WORDS = 50
THIN_WORDS = 50              # And as many again for each sign.
DIALOG_ARTICLE_WORDS = 150
PLACEHOLDER_WORDS = 60
ELLIPSIS_WORDS = 3           # As in "Fetching your orders…".
SUBJECT_WORDS = 3            # A shorter title names no subject.

# Paywalls
TEASER_WORDS = (0, 120, 300, 500)  # The longest teaser, by the number of signs.
LEAST_TEASER_WORDS = 15
CUT_SHARE = 0.5              # Of its declared length. An article with less is a teaser.
PAYWALL_NOTICE_WORDS = 60
BADGE_WORDS = 4              # As in "Member-only story".
PARAGRAPH_WORDS = 35
ENDING_CHARS = 1000
# fmt: on
