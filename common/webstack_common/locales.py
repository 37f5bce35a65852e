"""How sites name a language or a country in an address."""

import re

_CODES = (
    "ar|bg|ca|cs|da|de|el|en|es|et|fa|fi|fr|he|hi|hr|hu|id|it|ja|ko|lt|lv|ms|nb|nl|no|pl|pt|ro|ru|sk|sl|sr|sv"
    "|th|tr|uk|vi|zh|at|au|be|br|ch|cn|cz|dk|eu|gb|gr|ie|in|jp|kr|mx|nz|se|sg|tw|ua|us|za|intl|global"
)
LOCALE = re.compile(rf"(?:{_CODES})(?:[-_](?:[a-z]{{2}}|han[st]))?")
"""In lower case, such as `de`, `pt-br` or `us`."""
