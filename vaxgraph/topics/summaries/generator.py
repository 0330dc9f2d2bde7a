"""A sequence-to-sequence model from a hub or a folder. It needs the transformers extra."""

from dataclasses import dataclass
from typing import Any, Self

import torch
import transformers

from vaxgraph.core.errors import InputError
from vaxgraph.nlp.stance.encoder import best_device
from vaxgraph.nlp.stance.own.pretrained import Source, _opening

_LONGEST_INPUT, _SHORTEST, _LONGEST = 256, 35, 70


@dataclass(frozen=True)
class Generator:
    name: str
    model: Any
    tokenizer: Any

    @classmethod
    def open(cls, given: str) -> Self:
        source = Source.find(given)
        where: dict[str, Any] = {"revision": source.commit, "trust_remote_code": False}
        with _opening(source.name):
            config = transformers.AutoConfig.from_pretrained(source.name, **where)
        if not config.is_encoder_decoder:
            raise InputError(
                f"{given} writes no summaries. Name an encoder-decoder model, such as BART or T5."
            )
        with _opening(source.name):
            model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
                source.name, dtype=torch.float32, **where
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(source.name, **where)
        return cls(str(source), model.to(best_device()).eval(), tokenizer)

    def __call__(self, passages: list[str]) -> list[str]:
        """Summarise each passage. Greedy decoding needs no seed."""
        task = "summarize: " if "t5" in self.model.config.model_type else ""
        inputs = self.tokenizer(
            [task + passage for passage in passages],
            truncation=True,
            max_length=_LONGEST_INPUT,
            padding=True,
            return_tensors="pt",
        ).to(self.model.device)
        with _opening(self.name), torch.inference_mode():
            written = self.model.generate(
                input_ids=inputs.input_ids,
                attention_mask=inputs.attention_mask,
                do_sample=False,
                num_beams=1,
                min_length=_SHORTEST,
                max_length=_LONGEST,
                # Its stop would be forced in mid-sentence.
                forced_eos_token_id=None,
            )
        return list(self.tokenizer.batch_decode(written, skip_special_tokens=True))
