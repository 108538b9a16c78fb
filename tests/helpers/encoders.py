"""Importing this skips a test, or its module, where the transformers extra is missing."""

import pytest
import torch
from conftest import BAD, FILLER, GOOD
from tokenizers import Tokenizer as Pieces
from tokenizers import models, normalizers, pre_tokenizers, processors, trainers

transformers = pytest.importorskip("transformers", reason="the transformers extra is not installed")
WINDOW = 32


def write_encoder(folder, family):
    """A real tokenizer of each family, under a tiny untrained encoder."""
    special, options = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"], {"vocab_size": 320, "show_progress": False}
    ends = processors.TemplateProcessing("[CLS] $A [SEP]", special_tokens=[("[CLS]", 2), ("[SEP]", 3)])
    if family == "WordPiece":
        tokenizer = Pieces(models.WordPiece(unk_token="[UNK]"))
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
        trainer = trainers.WordPieceTrainer(special_tokens=special, **options)
    else:
        tokenizer = Pieces(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        trainer = trainers.BpeTrainer(
            special_tokens=special, initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), **options
        )
    tokenizer.train_from_iterator([" ".join(GOOD + BAD + FILLER), "cat dog i don't # :"], trainer)
    tokenizer.post_processor = ends
    named = {"pad_token": "[PAD]", "unk_token": "[UNK]"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **named).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.BertConfig(vocab_size=320, max_position_embeddings=WINDOW + 2, **sizes)
    transformers.BertModel(config).save_pretrained(folder)
    return folder
