"""Public architectures from the transformers library, small and with random weights."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
import transformers as t

TEXT = {"vocab_size": 512, "num_hidden_layers": 2, "hidden_size": 64, "num_attention_heads": 4}
TOKENS = [(3, 24), (5, 37), (2, 50)]
IMAGES = [(2, 3, 64, 96), (3, 3, 96, 128), (5, 3, 128, 64)]


def tokens(shape):
    mask = torch.ones(shape, dtype=torch.int64)
    mask[0, -2:] = 0
    return {"input_ids": torch.randint(5, 512, shape), "attention_mask": mask}


def pixels(shape):
    return {"pixel_values": torch.randn(shape)}


def one_more_token(shape):
    """The shape is that of the tokens in the cache."""
    cache = t.DynamicCache()
    for layer in range(2):
        cache.update(*torch.randn(2, shape[0], 2, shape[1], 16), layer)
    return {"input_ids": torch.randint(5, 512, (shape[0], 1)), "past_key_values": cache}


@dataclass(frozen=True)
class Architecture:
    build: Callable
    arguments: Callable
    shapes: list

    def run(self, function, shape, device="cpu"):
        torch.manual_seed(1)
        with torch.no_grad(), torch.device(device):
            arguments = self.arguments(shape)
        with torch.no_grad():
            return function(**arguments)[0]


ARCHITECTURES = {
    "bert": Architecture(lambda: t.BertModel(t.BertConfig(**TEXT, intermediate_size=128)), tokens, TOKENS),
    "llama": Architecture(
        lambda: t.LlamaModel(t.LlamaConfig(**TEXT, intermediate_size=128, num_key_value_heads=2)),
        one_more_token,
        TOKENS,
    ),
    "t5": Architecture(
        lambda: t.T5EncoderModel(
            t.T5Config(vocab_size=512, d_model=64, d_kv=16, d_ff=128, num_layers=2, num_heads=4)
        ),
        tokens,
        TOKENS,
    ),
    "wav2vec2": Architecture(
        lambda: t.Wav2Vec2Model(
            t.Wav2Vec2Config(**TEXT, intermediate_size=128, conv_dim=(32,) * 7, num_conv_pos_embeddings=16)
        ),
        lambda shape: {"input_values": torch.randn(shape)},
        [(2, 4000), (3, 5555), (5, 8001)],
    ),
    "convnext": Architecture(
        lambda: t.ConvNextModel(t.ConvNextConfig(num_stages=3, hidden_sizes=[16, 32, 64], depths=[1, 1, 1])),
        pixels,
        IMAGES,
    ),
    "segformer": Architecture(
        lambda: t.SegformerForSemanticSegmentation(
            t.SegformerConfig(
                depths=[1, 1, 1, 1],
                hidden_sizes=[8, 16, 32, 64],
                num_attention_heads=[1, 2, 4, 8],
                decoder_hidden_size=32,
                num_labels=5,
            )
        ),
        pixels,
        IMAGES,
    ),
    "swin": Architecture(
        lambda: t.SwinModel(
            t.SwinConfig(image_size=64, embed_dim=16, depths=[2], num_heads=[2], window_size=4)
        ),
        pixels,
        [(2, 3, 56, 72), (3, 3, 88, 104), (5, 3, 72, 120)],
    ),
}

# The widths and inputs of Swin-T, SegFormer-B0 and wav2vec2-base. A stage has only the blocks that differ.
REAL_SIZES = {
    "swin": Architecture(
        lambda: t.SwinModel(t.SwinConfig(depths=[2, 2], num_heads=[3, 6])), pixels, [(2, 3, 224, 280)]
    ),
    "segformer": Architecture(
        lambda: t.SegformerForSemanticSegmentation(t.SegformerConfig(depths=[1, 1, 1, 1], num_labels=150)),
        pixels,
        [(2, 3, 512, 640)],
    ),
    "wav2vec2": Architecture(
        lambda: t.Wav2Vec2Model(t.Wav2Vec2Config(num_hidden_layers=2)),
        lambda shape: {"input_values": torch.randn(shape)},
        [(2, 80000)],
    ),
}
