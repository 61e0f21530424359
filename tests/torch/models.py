"""Small models with random weights, for the tests of `sizevars.inductor`."""

import ctypes
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import nn
from torch._inductor import config


def attend(q, k, v, bias=0):
    return torch.softmax(q @ k.transpose(-1, -2) * q.shape[-1] ** -0.5 + bias, dim=-1) @ v


def feed_forward(width):
    return nn.Sequential(
        nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
    )


class Attention(nn.Module):
    def __init__(self, width, heads, causal=False):
        super().__init__()
        self.heads, self.causal = heads, causal
        self.norm, self.qkv, self.out = (
            nn.LayerNorm(width),
            nn.Linear(width, 3 * width),
            nn.Linear(width, width),
        )
        self.mlp = feed_forward(width)

    def forward(self, x):
        batch, length, width = x.shape
        q, k, v = self.qkv(self.norm(x)).view(batch, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        bias = torch.full((length, length), -1e9).triu(1) if self.causal else 0
        x = x + self.out(attend(q, k, v, bias).transpose(1, 2).reshape(batch, length, width))
        return x + self.mlp(x)


class RotaryGroupedAttention(nn.Module):
    def __init__(self, width, heads, groups):
        super().__init__()
        self.heads, self.groups, self.depth = heads, groups, width // heads
        self.q, self.kv = nn.Linear(width, width), nn.Linear(width, 2 * groups * self.depth)
        self.norm, self.out = nn.RMSNorm(width), nn.Linear(width, width)

    def rotate(self, x):
        angle = torch.outer(torch.arange(x.shape[2]), 0.5 ** torch.arange(self.depth // 2)).repeat(1, 2)
        low, high = x.chunk(2, dim=-1)
        return x * angle.cos() + torch.cat([-high, low], dim=-1) * angle.sin()

    def forward(self, x):
        batch, length, _ = x.shape
        normed = self.norm(x)
        q = self.q(normed).view(batch, length, self.heads, -1).transpose(1, 2)
        k, v = self.kv(normed).view(batch, length, 2, self.groups, -1).permute(2, 0, 3, 1, 4)
        k, v = (t.repeat_interleave(self.heads // self.groups, dim=1) for t in (self.rotate(k), v))
        return x + self.out(attend(self.rotate(q), k, v).transpose(1, 2).flatten(2))


def rolled(x, shift):
    """Not Tensor.roll(), whose vector kernel PyTorch 2.14 fails to compile without the adapter."""
    x = torch.cat([x[:, -shift:], x[:, :-shift]], dim=1)
    return torch.cat([x[:, :, -shift:], x[:, :, :-shift]], dim=2)


class WindowAttention(nn.Module):
    def __init__(self, width, heads, window, shift):
        super().__init__()
        self.window, self.shift, self.attention = window, shift, Attention(width, heads)

    def forward(self, x):
        batch, rows, columns, width = x.shape
        n = self.window
        x = rolled(x, -self.shift).view(batch, rows // n, n, columns // n, n, width)
        x = self.attention(x.transpose(2, 3).reshape(-1, n * n, width))
        x = x.view(batch, rows // n, columns // n, n, n, width).transpose(2, 3)
        return rolled(x.reshape(batch, rows, columns, width), self.shift)


class PatchTransformer(nn.Module):
    def __init__(self, width, heads, patch):
        super().__init__()
        self.embed, self.block = nn.Conv2d(3, width, patch, patch), Attention(width, heads)
        self.summary = nn.Parameter(torch.randn(1, 1, width))

    def forward(self, x):
        patches = self.embed(x).flatten(2).transpose(1, 2)
        return self.block(torch.cat([self.summary.expand(x.shape[0], -1, -1), patches], dim=1))[:, 0]


def convolution(inputs, outputs, stride=1, groups=1):
    layers = nn.Conv2d(inputs, outputs, 3, stride, 1, groups=groups), nn.GroupNorm(2, outputs), nn.SiLU()
    return nn.Sequential(*layers)


class Residual(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.stem = nn.Sequential(convolution(3, width, 2), nn.MaxPool2d(3, 2, 1))
        self.body = nn.Sequential(convolution(width, 2 * width, 2), convolution(2 * width, 2 * width))
        self.skip, self.head = nn.Conv2d(width, 2 * width, 1, 2), nn.Linear(2 * width, 10)

    def forward(self, x):
        x = self.stem(x)
        return self.head((self.body(x) + self.skip(x)).mean((2, 3)))


class UNet(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.down, self.middle, self.up = (
            convolution(3, width),
            convolution(width, width),
            convolution(2 * width, 4),
        )

    def forward(self, x):
        fine = self.down(x)
        coarse = F.interpolate(self.middle(F.max_pool2d(fine, 2)), scale_factor=2)
        return self.up(torch.cat([fine, coarse], dim=1))


class ShuffleUnit(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.branch = convolution(width // 2, width // 2, groups=2)

    def forward(self, x):
        batch, channels, rows, columns = x.shape
        kept, changed = x.chunk(2, dim=1)
        x = torch.cat([kept, self.branch(changed)], dim=1)
        return x.view(batch, 2, channels // 2, rows, columns).transpose(1, 2).reshape(x.shape)


class Pyramid(nn.Module):
    def forward(self, x):
        averages = F.avg_pool2d(x, 3, 2, 1, count_include_pad=False)
        maxima = F.max_pool2d(F.pad(x, (1, 1, 1, 1), mode="reflect"), 3, 2)
        return torch.cat([averages.flatten(1), F.avg_pool2d(averages * maxima, 2).flatten(1)], dim=1)


class Framer(nn.Module):
    """Cuts a signal into overlapping frames, and mixes them."""

    def __init__(self, width, frame, hop):
        super().__init__()
        self.frame, self.hop = frame, hop
        self.project, self.mix = nn.Linear(frame, width), nn.Conv1d(width, 2 * width, 3, 2, 1)

    def forward(self, x):
        frames = self.project(x.unfold(1, self.frame, self.hop) * torch.hann_window(self.frame))
        return F.glu(self.mix(frames.transpose(1, 2)), dim=1).transpose(1, 2).flatten(1).softmax(1)


class PatchMerger(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.mlp = feed_forward(4 * width)

    def forward(self, x):
        corners = [x[:, row::2, column::2] for row in (0, 1) for column in (0, 1)]
        return self.mlp(torch.cat(corners, dim=-1)).permute(0, 3, 1, 2).flatten(1).tanh()


def upscaler(width):
    return nn.Sequential(
        nn.PixelUnshuffle(2), nn.Conv2d(12, width, 3, 1, 1), nn.Tanh(), nn.PixelShuffle(2), nn.SiLU(),
        nn.Conv2d(width // 4, 27, 3, 1, 1), nn.PixelShuffle(3), nn.Sigmoid(),
    )  # fmt: skip


@dataclass(frozen=True)
class Model:
    build: Callable[[], nn.Module]
    shapes: list[tuple[int, ...]]
    backward: bool = False

    def run(self, function, module, x):
        """The output of `function`, which is `module` or its compiled form, and any gradients."""
        if not self.backward:
            with torch.no_grad():
                return [function(x)]
        x = x.detach().requires_grad_()
        output = function(x)
        return [output, *torch.autograd.grad(output.sin().mean(), [x, *module.parameters()])]


def stack(count, block, *arguments):
    return lambda: nn.Sequential(*(block(*arguments) for _ in range(count)))


TOKENS = [(3, 40, 32), (5, 23, 32), (6, 57, 32)]
IMAGES = [(5, 3, 40, 56), (6, 3, 48, 32), (7, 3, 64, 72)]
ODD_IMAGES = [(5, 3, 41, 54), (6, 3, 47, 33), (7, 3, 62, 71)]
GRIDS = [(3, 20, 28, 16), (5, 24, 36, 16), (6, 28, 12, 16)]

MODELS = {
    "decoder": Model(stack(2, Attention, 32, 4, True), TOKENS),
    "encoder-backward": Model(stack(1, Attention, 32, 4), TOKENS, backward=True),
    "rotary-grouped": Model(stack(2, RotaryGroupedAttention, 32, 4, 2), TOKENS),
    "shifted-windows": Model(stack(1, WindowAttention, 16, 2, 4, 2), GRIDS),
    "patch-transformer": Model(lambda: PatchTransformer(32, 4, 8), IMAGES),
    "patch-merger": Model(lambda: PatchMerger(16), GRIDS),
    "residual": Model(lambda: Residual(8), ODD_IMAGES),
    "unet": Model(lambda: UNet(8), IMAGES),
    "channel-shuffle": Model(stack(2, ShuffleUnit, 16), [(3, 16, 20, 28), (5, 16, 17, 9), (6, 16, 30, 31)]),
    "pixel-shuffle-backward": Model(lambda: upscaler(16), IMAGES, backward=True),
    "pooling-backward": Model(Pyramid, ODD_IMAGES, backward=True),
    "framer": Model(lambda: Framer(8, 16, 6), [(3, 500), (5, 333), (7, 1001)]),
}


def use_vector_kernels(wanted):
    """conda-forge's PyTorch hides SLEEF from the kernels, and so Inductor would never vectorise."""
    sleef = Path(sys.prefix, "lib", "libsleef.so")
    if sleef.exists():
        ctypes.CDLL(str(sleef), ctypes.RTLD_GLOBAL)
        config.cpp.vec_isa_ok = True
    config.cpp.simdlen = None if wanted else 1
