import shutil

import pytest

from tests.kit import study_of
from tests.models.planted import CUES, FILLER, planted, unlabelled
from vaxgraph import Study


@pytest.fixture(scope="session")
def labelled(tmp_path_factory):
    """Enough labels in English and in French, which the default lacks, and too few in German."""
    rows = [*planted(60), *planted(105, "fr", 1), *planted(9, "de", 2)]
    rows += unlabelled([*planted(30, seed=3), *planted(30, "fr", 4)])
    study = study_of(tmp_path_factory.mktemp("labelled"), rows)
    study.status()
    return study


@pytest.fixture
def study(labelled, tmp_path):
    return Study(shutil.copytree(labelled.path, tmp_path / "study"))


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """Make the folder of a random BERT: a classifier with these labels, or a bare encoder."""
    import torch
    import transformers

    def make(*labels, name="bert"):
        words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "vaccine", *CUES.values(), *FILLER]
        config = transformers.BertConfig(
            vocab_size=len(words),
            hidden_size=16,
            num_hidden_layers=1,
            num_attention_heads=1,
            intermediate_size=16,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
            initializer_range=0.5 if labels else 0.1,
            id2label=dict(enumerate(labels)) or None,
        )
        torch.manual_seed(0)
        kind = transformers.BertForSequenceClassification if labels else transformers.BertModel
        folder = tmp_path_factory.mktemp("transformer") / name
        kind(config).save_pretrained(folder)
        transformers.BertTokenizer({word: n for n, word in enumerate(words)}).save_pretrained(
            folder
        )
        return folder

    return make
