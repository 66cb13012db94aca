"""BM25 between the words of a failure and those of each definition."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from itertools import pairwise
from typing import TypeVar

Key = TypeVar("Key")

_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")
_STEM = 6  # letters kept of a word, so that `comment` meets `comments`
_K1, _B = 1.2, 0.75


def terms(text: str) -> Counter[str]:
    """Words and pairs of words. `parseHTTPDates` and `parse_http_date` have the same ones."""
    words = [word.lower().removesuffix("s")[:_STEM] for word in _WORD.findall(text)]
    return Counter([*words, *map(" ".join, pairwise(words))])


def bm25(query: Mapping[str, float], documents: Mapping[Key, Counter[str]]) -> dict[Key, float]:
    holders = Counter(word for document in documents.values() for word in document)
    total = len(documents)
    average = sum(document.total() for document in documents.values()) / max(total, 1) or 1
    weights = {
        word: query[word] * math.log(1 + (total - count + 0.5) / (count + 0.5))
        for word, count in holders.items()
        if word in query and count <= max(total / 2, 1)  # what most hold tells none apart
    }

    def score(document: Counter[str]) -> float:
        damping = _K1 * (1 - _B + _B * document.total() / average)
        return sum(weights[w] * n / (n + damping) for w, n in document.items() if w in weights)

    return {key: score(document) for key, document in documents.items()}
