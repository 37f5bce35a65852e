"""A question about one page, and a model's answer."""

from pydantic import ConfigDict, Field

from webstack.models.base import Reply, Request
from webstack.models.search import Query
from webstack.models.source import Passage, Source


class AnswerRequest(Request):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"url": "https://peps.python.org/pep-0008/", "question": "How long may a line be?"},
            ]
        }
    )

    url: str = Field(min_length=1, max_length=8192, repr=False)
    question: Query = Field(repr=False)
    fresh: bool = False
    """Read the page again instead of using the cache."""
    login: bool = False
    """Read the page with its origin's login. What is private is then sent to the model."""
    deadline_seconds: float = Field(default=120, gt=0, le=600)
    """For reading the page and asking the models."""


class Quotation(Reply):
    text: str
    found: bool
    """Whether the page holds these words. Letter case, spacing, punctuation and markup may differ."""


class AnswerResponse(Reply):
    answer: str
    provider: str
    """`openai`, `anthropic` or `claude`."""
    quotations: list[Quotation]
    """Each quotation in the answer, checked against the page."""
    passages: list[Passage]
    """The page's own words that the answer rests on."""
    source: Source
    """The page, with those passages as its text."""
    warnings: list[str] = []
