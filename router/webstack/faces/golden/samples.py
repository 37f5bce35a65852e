"""What a live check asks of each engine, tier and adapter."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict

from webstack.faces.golden.cases import PUBLIC_CASES, Case, load_cases
from webstack.models.extract import TierName
from webstack.models.search import Query

LIVE_SAMPLES = Path(__file__).with_name("live.toml")


def _case(value: Any) -> Any:
    if not isinstance(value, str):
        return {"kind": "static", **value} if isinstance(value, dict) else value
    if case := load_cases(PUBLIC_CASES).get(value):
        return case
    raise ValueError("expected a table, or the name of a golden page")


Sample = Annotated[Case, BeforeValidator(_case)]


class Samples(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    query: Query | None = None
    tiers: dict[TierName, Sample] = {}
    adapters: dict[str, Sample] = {}


def load_samples(path: Path) -> Samples:
    """Raises ValueError."""
    return Samples.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
