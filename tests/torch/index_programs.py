"""Programs that are mostly index arithmetic. Each has its inputs' shapes at a usual, an odd and a tiny size.

Sizes that mean different things differ, or `dynamic=True` would give them one symbol.
"""

import torch
import torch.nn.functional as F


def patchify(image):
    b, c, h, w = image.shape
    patches = image.view(b, c, h // 16, 16, w // 16, 16).permute(0, 2, 4, 3, 5, 1)
    return patches.reshape(b, -1, 256 * c) * 0.5


def space_to_depth(x):
    return F.pixel_unshuffle(x, 2).square()


def split_heads(qkv, bias):
    b, n, width = qkv.shape
    q, k, v = (qkv + bias).view(b, n, 3, 4, width // 12).permute(2, 0, 3, 1, 4)
    return (q * k + v).contiguous()


def interleaved_rotation(x, angle):
    turned = torch.stack([-x[..., 1::2], x[..., ::2]], -1).flatten(-2)
    return x * angle + turned


def relative_shift(scores):
    b, heads, n, m = scores.shape
    return F.pad(scores, (1, 0)).view(b, heads, m + 1, n)[:, :, 1:].reshape(b, heads, n, m) * 2


def grouped_scale(x, scale):
    return x * scale.repeat_interleave(x.shape[1] // scale.shape[1], 1)


def tiled_bias(x, bias):
    return x + bias.repeat(1, 2, 3)


def tokens_to_image(tokens, image):
    return (tokens.transpose(1, 2).reshape(image.shape) + image).sum(1)


def overlapping_frames(signal, window):
    return (signal.unfold(1, 400, 160) * window[:400]).flatten(1).square()


def circular_pad(x):
    return F.pad(x, (2, 2, 2, 2), mode="circular").flip(2) + 1


PROGRAMS = {
    patchify: ([(4, 3, 224, 320)], [(5, 3, 112, 176)], [(2, 3, 32, 48)]),
    space_to_depth: ([(2, 24, 96, 128)], [(3, 11, 74, 106)], [(2, 3, 4, 6)]),
    split_heads: ([(4, 200, 768), (768,)], [(3, 197, 444), (444,)], [(2, 3, 24), (24,)]),
    interleaved_rotation: (
        [(2, 12, 256, 64), (256, 64)],
        [(3, 7, 211, 54), (211, 54)],
        [(2, 3, 5, 4), (5, 4)],
    ),
    relative_shift: ([(2, 8, 128, 224)], [(3, 5, 101, 203)], [(2, 3, 4, 5)]),
    grouped_scale: ([(256, 2048), (256, 16)], [(211, 1287), (211, 11)], [(2, 12), (2, 3)]),
    tiled_bias: ([(16, 128, 288), (16, 64, 96)], [(11, 106, 213), (11, 53, 71)], [(2, 6, 15), (2, 3, 5)]),
    tokens_to_image: (
        [(2, 3584, 96), (2, 96, 56, 64)],
        [(3, 1961, 45), (3, 45, 37, 53)],
        [(2, 20, 3), (2, 3, 4, 5)],
    ),
    overlapping_frames: ([(4, 48000), (512,)], [(3, 33333), (401,)], [(2, 777), (402,)]),
    circular_pad: ([(2, 32, 80, 96)], [(3, 11, 77, 101)], [(2, 3, 5, 6)]),
}


def with_gradients(function):
    """The outputs of the forward and of the backward pass."""

    def run(*inputs):
        inputs = [x.detach().requires_grad_() for x in inputs]
        output = function(*inputs)
        return output, torch.autograd.grad(output, inputs, output.detach())

    return run
