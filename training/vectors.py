"""Word vectors in one space for English and Persian, from a multilingual sentence encoder."""

from pathlib import Path

import numpy as np
import polars as pl
import torch
from sklearn.decomposition import PCA
from transformers import AutoModel, AutoTokenizer
from wordfreq import top_n_list

from vaxgraph.nlp.text import fold, words

ENCODER = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
SIZE = 256
_COMMON_WORDS = 14_000
_FEWEST_USES = 4
_BATCH = 256


def vocabulary(texts: pl.Series) -> pl.DataFrame:
    """Return each folded `word` that gets a vector, and the `spelling` that the encoder reads."""
    listed = pl.Series([word for lang in ("en", "fa") for word in top_n_list(lang, 100_000)])
    spelt = pl.DataFrame({"word": fold(listed), "spelling": listed}).unique("word", keep="first")
    common = fold(pl.Series([w for lang in ("en", "fa") for w in top_n_list(lang, _COMMON_WORDS)]))
    uses = words(fold(texts).unique()).explode().rename("word").value_counts()
    chosen = pl.concat([uses.filter(pl.col("count") >= _FEWEST_USES)["word"], common])
    return (
        chosen.drop_nulls()
        .unique()
        .to_frame()
        .filter(pl.col("word").str.contains(r"^(?:[a-z\p{Arabic}]{1,20}|\d{1,4}|[^\w\s]{1,2})$"))
        .join(spelt, "word", "left")
        .with_columns(pl.col("spelling").fill_null(pl.col("word")))
        .sort("word")
    )


def word_vectors(texts: pl.Series, kept: Path) -> tuple[pl.Series, np.ndarray]:
    """Return folded words and their vectors. Encodings of earlier runs are read from `kept`."""
    chosen = vocabulary(texts)
    vectors = encode(chosen, kept)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    # Each script's mean says only which language a word is in.
    persian = chosen["word"].str.contains(r"\p{Arabic}").to_numpy()
    for script in (persian, ~persian):
        vectors[script] -= vectors[script].mean(axis=0)
    axes = PCA(SIZE, svd_solver="covariance_eigh").fit(vectors)
    half_whitened = axes.transform(vectors) / axes.explained_variance_**0.25
    return chosen["word"], (half_whitened / half_whitened.std()).astype(np.float32)


def encode(vocabulary: pl.DataFrame, kept: Path) -> np.ndarray:
    known = {}
    if kept.exists():
        stored = pl.read_parquet(kept)
        known = dict(zip(stored["spelling"], stored["vector"].to_numpy(), strict=True))
    if new := [spelling for spelling in vocabulary["spelling"] if spelling not in known]:
        known |= _encode(new)
        vectors = np.array(list(known.values()), np.float32)
        pl.DataFrame({"spelling": list(known), "vector": vectors}).write_parquet(kept)
    return np.array([known[spelling] for spelling in vocabulary["spelling"]], np.float32)


def _encode(spellings: list[str]) -> dict[str, np.ndarray]:
    tokenizer = AutoTokenizer.from_pretrained(ENCODER)
    model = AutoModel.from_pretrained(ENCODER).eval()
    pieces = pl.DataFrame({"spelling": spellings, "ids": tokenizer(spellings)["input_ids"]})
    vectors = {}
    for _, same_length in pieces.group_by(pl.col("ids").list.len()):
        for batch in same_length.iter_slices(_BATCH):
            with torch.inference_mode():
                states = model(torch.tensor(batch["ids"].to_list())).last_hidden_state
            vectors.update(zip(batch["spelling"], states.mean(dim=1).numpy(), strict=True))
    return vectors
