"""What every model that passes between the router and a worker has in common."""

from pydantic import BaseModel, ConfigDict


class Wire(BaseModel):
    # Inputs stay out of error texts, since one may be a password.
    model_config = ConfigDict(
        defer_build=True,
        frozen=True,
        extra="forbid",
        ser_json_bytes="base64",
        val_json_bytes="base64",
        hide_input_in_errors=True,
    )
