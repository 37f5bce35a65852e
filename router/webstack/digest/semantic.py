"""Reranking by meaning, with a sentence-embedding model in ONNX form. Needs the `semantic` extra."""

import os
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

from webstack.digest.interrupt import checkpoint

_MODEL, _TOKENIZER = "onnx/model.onnx", "tokenizer.json"
_MAX_TOKENS = 128
# English models know 30,000 to 50,000 pieces of words, and multilingual ones 120,000 or more.
_ONE_LANGUAGE_BYTES = 2_500_000


class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        """Higher is better."""


class OnnxReranker:
    def __init__(self, model: str) -> None:
        """`model` is a folder, or a name on the Hugging Face hub that is downloaded once.

        Raises ValueError, with a message for the operator, when it cannot be used.
        """
        # ONNX Runtime reports its use to Microsoft unless this is set before it loads.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        try:
            import onnxruntime
            from huggingface_hub import hf_hub_download, try_to_load_from_cache
            from tokenizers import Tokenizer, Truncation
        except ImportError:
            raise ValueError("needs the semantic extra: pip install 'webstack[semantic]'") from None

        def locate(name: str) -> str:
            if (folder := Path(model).expanduser()).is_dir():
                return str(folder / name)
            cached = try_to_load_from_cache(model, name)
            return cached if isinstance(cached, str) else hf_hub_download(model, name)

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Each request brings a thread of its own.
        try:
            self._session = onnxruntime.InferenceSession(
                locate(_MODEL), options, providers=["CPUExecutionProvider"]
            )
            self._tokenizer = Tokenizer.from_file(locate(_TOKENIZER)).compile()
            self.is_multilingual = Path(locate(_TOKENIZER)).stat().st_size > _ONE_LANGUAGE_BYTES
        except Exception as error:  # Neither library's errors have a narrower base.
            raise ValueError(f"expected a folder or a hub model with {_MODEL} and {_TOKENIZER}") from error
        self._truncation = Truncation(_MAX_TOKENS)
        # An agent asks several questions of one page.
        self._embed_text = lru_cache(maxsize=2048)(self._embed)

    def score(self, query: str, texts: Sequence[str]) -> list[float]:
        wanted = self._embed(query)
        return [float(wanted @ self._embed_text(text)) for text in texts]

    def _embed(self, text: str) -> Any:
        """The mean of the tokens' vectors, as a NumPy array of unit length."""
        checkpoint()
        tokens = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        known = {
            "input_ids": tokens.ids,
            "attention_mask": tokens.attention_mask,
            "token_type_ids": tokens.type_ids,
        }
        inputs = {port.name: [known[port.name]] for port in self._session.get_inputs()}
        vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / (vector @ vector) ** 0.5
