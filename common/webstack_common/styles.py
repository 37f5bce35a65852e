"""What a converter tells the router when a page cannot be read for sure without its style sheets."""

from pydantic import BaseModel, Field


class StyleDoubt(BaseModel, frozen=True):
    urls: list[str] = Field(repr=False)
    """The sheets that were not at hand, the likeliest first."""
    sign: str

    @property
    def warning(self) -> str:
        return f"A style sheet of this page was not read: {self.sign}."
