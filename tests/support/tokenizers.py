"""cl100k_base and o200k_base as tiktoken itself defines them, with nothing downloaded."""

import base64
import hashlib
from functools import cache
from unittest.mock import patch

import tiktoken
from tiktoken_ext import openai_public

from webstack.digest.tokenizer import read_vocabulary


def _load_shipped(url, expected_hash):
    data = read_vocabulary(url.rpartition("/")[2].removesuffix(".tiktoken"))
    assert hashlib.sha256(data).hexdigest() == expected_hash
    return {base64.b64decode(token): int(rank) for token, rank in map(bytes.split, data.splitlines())}


@cache
def _encodings():
    with patch.object(openai_public, "load_tiktoken_bpe", _load_shipped):
        return [
            tiktoken.Encoding(**define()) for define in (openai_public.cl100k_base, openai_public.o200k_base)
        ]


def real_tokens(text):
    """The larger of the two counts."""
    return max(len(encoding.encode_ordinary(text)) for encoding in _encodings())
