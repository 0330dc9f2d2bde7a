import json
import shutil

import numpy as np
import polars as pl
import pytest
import torch
import transformers
from safetensors.torch import save_file

from tests.topics.planted import planted
from vaxgraph.core.errors import InputError
from vaxgraph.topics import Recipe, encoder, fit

TEXTS = ["two one two", "one", "one two", "one", "two two"]


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bert")
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "one", "two"]
    transformers.BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(words), num_hidden_layers=1, **sizes)
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    return folder


def with_modules(bert, folder, **modules):
    shutil.copytree(bert, folder)
    for name, settings in modules.items():
        (folder / name).mkdir()
        (folder / name / "config.json").write_text(json.dumps(settings))
    listed = [{"path": name, "type": f"sentence_transformers.models.{name}"} for name in modules]
    (folder / "modules.json").write_text(json.dumps(listed))
    return folder


def assert_reads(folder, pool):
    """Compare with the library, one text at a time."""
    found = encoder.Encoder(str(folder)).embed(pl.Series(TEXTS))
    tokens = transformers.pipeline("feature-extraction", str(folder), device="cpu")(TEXTS)
    expected = np.array([pool(np.array(text[0])) for text in tokens])
    np.testing.assert_allclose(
        found, expected / np.linalg.norm(expected, axis=1)[:, None], atol=1e-5
    )


def test_a_plain_transformer_gives_the_mean_of_its_tokens(bert):
    assert_reads(bert, lambda tokens: tokens.mean(axis=0))
    assert encoder.Encoder(str(bert)).embed(pl.Series([], dtype=pl.String)).shape == (0, 8)


@pytest.mark.parametrize(
    "pooling",
    [{"pooling_mode_cls_token": True, "include_prompt": True}, {"pooling_mode": "cls"}],
)
def test_listed_pooling_and_dense_layers_are_applied(bert, tmp_path, pooling):
    dense = {"in_features": 8, "out_features": 3, "bias": False, "activation_function": "nn.Tanh"}
    folder = with_modules(bert, tmp_path / "model", Pooling=pooling, Dense=dense)
    weight = torch.linspace(-1, 1, 24).reshape(3, 8) ** 3
    save_file({"linear.weight": weight}, folder / "Dense" / "model.safetensors")
    assert_reads(folder, lambda tokens: np.tanh(weight.numpy() @ tokens[0]))


def test_an_encoder_that_cannot_serve_is_named(bert, tmp_path, monkeypatch):
    odd = with_modules(bert, tmp_path / "odd", Pooling={"pooling_mode": "weightedmean"})
    for folder, message in [
        (tmp_path / "absent", "Cannot load the encoder"),
        (tmp_path, "Cannot load the encoder"),
        (odd, "weightedmean"),
    ]:
        with pytest.raises(InputError, match=message):
            encoder.embed(pl.Series(TEXTS), str(folder))
    with pytest.raises(InputError, match="reads all words alike"):
        fit(planted(), Recipe("embedding", encoder=str(bert)))
    monkeypatch.setattr(encoder, "available", lambda: False)
    with pytest.raises(InputError, match=r"vaxgraph\[topics\]"):
        encoder.embed(pl.Series(TEXTS), "any")
