"""Writes all-MiniLM-L6-v2 into the package as ONNX, with 8-bit weights and without its rarer words.

python -m training.icons.sentences FOLDER
"""

import json
import re
import sys
from pathlib import Path

import torch
from torch import nn
from transformers import AutoModel, AutoTokenizer

from training.icons.sets import debian
from training.onnx_files import write

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
_COMMONEST = 11_000  # BERT's vocabulary is in the order of how often its words are used


class Encoder(nn.Module):
    """BERT with mean pooling, for batches that have no padding."""

    def __init__(self, bert, kept):
        super().__init__()
        parts = bert.embeddings
        self.words = nn.Embedding.from_pretrained(parts.word_embeddings.weight[kept])
        self.places = nn.Parameter(
            parts.position_embeddings.weight[:40] + parts.token_type_embeddings.weight[0]
        )
        self.norm, self.layers, self.heads = (
            parts.LayerNorm,
            bert.encoder.layer,
            bert.config.num_attention_heads,
        )

    def forward(self, tokens):
        states = self.norm(self.words(tokens) + self.places[: tokens.shape[1]])
        for layer in self.layers:
            own = layer.attention.self
            split = (*tokens.shape, self.heads, own.attention_head_size)
            query, key, value = (
                part(states).view(split).transpose(1, 2) for part in (own.query, own.key, own.value)
            )
            attended = (query @ key.transpose(2, 3) / own.attention_head_size**0.5).softmax(3) @ value
            states = layer.attention.output(attended.transpose(1, 2).flatten(2), states)
            states = layer.output(layer.intermediate(states), states)
        return nn.functional.normalize(states.mean(1))


def kept_tokens(tokenizer, folder):
    """The commonest words, every piece of a word, and the words of icons and of an office suite's dialogs."""
    text = " ".join(phrase for some in json.loads((folder / "phrases.json").read_text()) for phrase in some)
    for file in sorted(debian(folder).rglob("*.ui")):
        text += " ".join(re.findall(r'translatable="yes"[^>]*>([^<]*)', file.read_text())).replace("_", "")
    used = set(tokenizer.tokenize(" ".join(sorted(set(re.findall("[a-z]+", text.lower()))))))
    return {
        piece: index
        for piece, index in sorted(tokenizer.get_vocab().items(), key=lambda entry: entry[1])
        if re.fullmatch(r"(##)?[a-z0-9]+|\[CLS]|\[SEP]", piece)
        and (index < _COMMONEST or piece.startswith("##") or piece in used)
    }


def main(folder):
    kept = kept_tokens(AutoTokenizer.from_pretrained(MODEL), folder)
    encoder = Encoder(AutoModel.from_pretrained(MODEL), list(kept.values()))
    example = torch.zeros(2, 5, dtype=torch.int64)
    write("sentences.onnx", encoder, example, {0: "batch", 1: "length"}, vocabulary=" ".join(kept))
    print(len(kept), "tokens")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
