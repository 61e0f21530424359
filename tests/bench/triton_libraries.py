"""Checks the wrappers of Liger-Kernel and flash-linear-attention, which must be on PYTHONPATH."""

import argparse
import collections
import importlib
import json
import signal
import statistics
import time
from pathlib import Path

import torch

import sizevars.triton

# A letter is a size of the example.
# `*` marks a tensor that needs no gradient, `#` one of integers, and `=` an integer.
SIZES = {"B": 2, "T": 96, "H": 3, "K": 32, "V": 48, "M": 16, "N": 6, "D": 64, "W": 80, "G": 4, "1": 1}
SIZES |= {"L": 8, "h": 16, "d": 128, "c": 24, "w": 160, "3": 3, "p": 2}

# module, function or autograd.Function, and its arguments: text for a tensor, and anything else stays fixed
LIGER = [
    ("attn_res", "LigerAttnResFunction", {"stack": "GBTD", "query": "D", "norm": "D"}, 1e-6),
    ("cross_entropy", "LigerCrossEntropyFunction", {"x": "NW", "target": "#N"}, None),
    ("dyt", "LigerDyTFunction", {"x": "BTD", "alpha": "1", "gamma": "D", "beta": "D"}),
    ("experimental.embedding", "LigerEmbeddingFunction", {"table": "WD", "ids": "#BT"}),
    ("fused_add_rms_norm", "LigerFusedAddRMSNormFunction", {"x": "BTD", "r": "BTD", "w": "D"}, 1e-6),
    ("fused_linear_cross_entropy", "LigerFusedLinearCrossEntropyFunction", {"x": "ND", "w": "WD", "y": "#N"}),
    ("fused_linear_jsd", "LigerFusedLinearJSDFunction", {"x": "ND", "w": "WD", "tx": "*ND", "tw": "*WD"}),
    ("fused_moe", "LigerFusedMoEFunction", {"x": "ND", "up": "GwD", "down": "GDW", "ids": "#Np", "p": "Np"}),
    ("fused_neighborhood_attention", "LigerFusedNeighborhoodAttentionFunction", dict.fromkeys("qkv", "BHTK")),
    ("geglu", "LigerGELUMulFunction", {"a": "BTD", "b": "BTD"}),
    ("group_norm", "LigerGroupNormFunction", {"x": "BLT", "w": "L", "b": "L", "channels": "=L"}, 4, 1e-6),
    (
        "grpo_loss",
        "GrpoLossFunction",
        {"logits": "BGW", "old": "*B3", "ref": "*B3", "ids": "#B3", "gain": "*B", "mask": "#B3"},
        1.0,
        0.1,
        0.2,
        0.2,
        False,
    ),
    ("jsd", "LigerJSDFunction", {"x": "NW", "target": "*NW"}),
    ("kl_div", "LigerKLDivLossFunction", {"x": "NW", "target": "*NW"}),
    ("layer_norm", "LigerLayerNormFunction", {"x": "BTD", "w": "D", "b": "D"}, 1e-6),
    ("llama4_rope", "LigerLlama4RopeFunction", {"q": "BTGK", "k": "BTHK", "freqs": "*Thp"}),
    (
        "mhc",
        "LigerMHCCoeffsFunction",
        {"x": "BTGK", "phi": "dc", "b": "c", "pre": "", "post": "", "res": ""},
        True,
        4,
        1e-6,
        0.0,
        1e-6,
        2.0,
    ),
    ("mhc", "LigerMHCPreFunction", {"x": "BTGD", "pre": "BTG"}),
    ("mhc", "LigerMHCPostResFunction", {"x": "BTGD", "f": "BTD", "post": "BTG", "res": "BTGG"}),
    ("mlp", "LigerMLPFunction", {"x": "BTD", "gate": "WD", "up": "WD", "down": "DW"}),
    (
        "modulated_rms_norm",
        "LigerModulatedRMSNormFunction",
        {"x": "BTD", "w": "D", "scale": "BD", "shift": "BD"},
        1e-6,
    ),
    (
        "multi_token_attention",
        "LigerMultiTokenAttentionFunction",
        {"scores": "BGMM", "w": "GG33"},
        None,
        1,
        1,
    ),
    ("poly_norm", "LigerPolyNormFunction", {"x": "BTD", "w": "3", "b": ""}),
    (
        "qwen2vl_mrope",
        "LigerQwen2VLMRopeFunction",
        {"q": "BGTK", "k": "BNTK", "cos": "*3BTK", "sin": "*3BTK"},
        [4, 6, 6],
    ),
    ("relu_squared", "LigerReLUSquaredFunction", {"x": "BTD"}),
    ("rms_norm", "LigerRMSNormFunction", {"x": "BTD", "w": "D"}, 1e-6),
    ("rope", "LigerRopeFunction", {"q": "BGTK", "k": "BHTK", "cos": "*BTK", "sin": "*BTK"}),
    ("softmax", "LigerSoftmaxFunction", {"x": "BTD"}),
    ("sparsemax", "LigerSparsemaxFunction", {"x": "BTD"}, -1),
    ("swiglu", "LigerSiLUMulFunction", {"a": "BTD", "b": "BTD"}),
    ("swiglu", "LigerFusedGateUpSiLUMulFunction", {"y": "TD"}),
    ("tvd", "LigerTVDLossFunction", {"p": "NW", "q": "*NW"}),
    (
        "vocab_parallel_cross_entropy",
        "LigerVocabParallelCEFunction",
        {"x": "TBW", "y": "#TB"},
        None,
        -100,
        0.0,
        "pytorch",
        "global",
    ),
]

QKV = {"q": "BTHK", "k": "BTHK", "v": "BTHV"}
GATE, KEYED, BETA = {"g": "BTH"}, {"g": "BTHK"}, {"beta": "BTH"}
LOW_RANK = {"a": "BTHK", "b": "BTHK"}
PRECONDITIONED = {"g_atk": "BTH", "beta_atk": "BTH"} | BETA
RWKV = {"r": "BTHK", "k": "BTHK", "v": "BTHV", "w": "BTHK"}
# The operators that `fla.ops` exports, by family: the prefixes that it has, and its arguments, by keyword.
FAMILIES = {
    "abc": ("chunk", QKV | {"s": "BTHM"}),
    "attn": ("parallel", QKV),
    "based": ("fused_chunk parallel", {"q": "BTHM", "k": "BTHM", "v": "BTHV"}),
    "comba": ("chunk fused_recurrent", QKV | {"p": "BTHK"} | GATE | BETA),
    "delta_rule": ("chunk fused_recurrent", QKV | BETA),
    "dplr_delta_rule": ("chunk fused_recurrent", QKV | LOW_RANK | {"gk": "BTHK"}),
    "forgetting_attn": ("parallel", QKV | GATE),
    "gated_delta_rule": ("chunk fused_recurrent", QKV | GATE | BETA),
    "gla": ("chunk fused_recurrent", QKV | KEYED),
    "gsa": ("chunk fused_recurrent", QKV | {"s": "BTHM", "g": "BTHM"}),
    "hgrn": ("fused_recurrent", {"x": "BTD", "g": "BTD"}),
    "iplr_delta_rule": ("chunk fused_recurrent", QKV | LOW_RANK),
    "kda": ("chunk fused_recurrent", QKV | KEYED | BETA),
    "lightning_attn": ("chunk fused_recurrent", QKV | {"layer_idx": "=G", "num_layers": "=L"}),
    "log_linear_attn": ("chunk", {"q": "BT1D", "k": "BT1D", "v": "BTHK"} | GATE | {"level_scales": "BTHL"}),
    "linear_attn": ("chunk fused_chunk fused_recurrent", QKV),
    "mesa_net": ("chunk", QKV | {"v": "BTHK"} | GATE | BETA | {"lamb": "HK"}),
    "nsa": ("parallel", {"q": "BTMK", "k": "BT1K", "v": "BT1V", "block_indices": "#BT1G"}),
    "parallax": ("parallel", {"q": "BTHK", "r": "BTHK", "k": "BTHK", "v": "BTHK"}),
    "path_attn": ("parallel", QKV | {"v": "BTHK", "w": "BTHK"} | BETA),
    "precond_gated_delta_rule": ("chunk fused_recurrent", QKV | GATE | PRECONDITIONED),
    "precond_kda": ("chunk fused_recurrent", QKV | KEYED | PRECONDITIONED),
    "retention": ("chunk fused_chunk fused_recurrent parallel", QKV),
    "rwkv6": ("chunk fused_recurrent", RWKV | {"u": "HK"}),
    "rwkv7": ("chunk fused_recurrent", RWKV | {"v": "BTHK"} | LOW_RANK),
    "simple_gla": ("chunk fused_chunk fused_recurrent parallel", QKV | GATE),
    "wall_attn": ("parallel", QKV | KEYED),
}
FORWARD_ONLY = {"chunk_iplr_delta_rule"} | {
    f"fused_recurrent_{name}"
    for name in (
        "comba",
        "dplr_delta_rule",
        "gated_delta_rule",
        "kda",
        "rwkv7",
        "precond_gated_delta_rule",
        "precond_kda",
    )
}
GATED, NORM, LINEAR = {"x": "BTD", "y": "BTD"}, {"w": "D", "b": "D"}, {"weight": "WD", "bias": "W"}
MODULES = [
    *(("activations", name, {"x": "BTD"}) for name in ("logsigmoid", "sigmoid", "swish")),
    *(("activations", name, GATED) for name in ("powglu", "sigmoidglu", "swiglu")),
    *(("activations", f"{name}_linear", GATED | LINEAR) for name in ("powglu", "sigmoidglu", "swiglu")),
    ("convolution", "causal_conv1d", {"x": "BTD", "weight": "DG"}),
    ("convolution", "causal_conv1d_update", {"x": "*BD", "cache": "*BDG"}, None, torch.ones(64, 4)),
    ("fused_bitlinear", "layer_norm_linear_quant_fn", {"x": "BTD"} | NORM | LINEAR),
    ("fused_kl_div", "fused_kl_div_loss", {"x": "ND", "tx": "*ND", "w": "WD", "tw": "*WD"}),
    ("fused_linear_cross_entropy", "fused_linear_cross_entropy_loss", {"x": "ND", "y": "#N", "w": "WD"}),
    ("fused_cross_entropy", "cross_entropy_loss", {"logits": "NW", "target": "#N"}),
    ("fused_norm_gate", "rms_norm_gated", {"x": "BTD", "g": "BTD", "weight": "D", "bias": "D"}),
    ("fused_norm_gate", "rms_norm_swish_gate_linear", GATED | NORM | LINEAR),
    ("grpo", "fused_grpo_loss", {"logits": "BGW", "ref": "*B3", "ids": "#B3", "gain": "*B"}),
    ("l2norm", "l2norm", {"x": "BTD"}),
    ("layernorm", "layer_norm", {"x": "BTD", "weight": "D", "bias": "D"}),
    ("layernorm", "layer_norm_linear", {"x": "BTD"} | NORM | LINEAR),
    ("layernorm_gated", "layernorm_fn", {"x": "BTD"} | NORM | {"z": "BTD"}),
    ("rotary", "rotary_embedding", {"x": "BTHK", "cos": "*Th", "sin": "*Th"}),
    ("token_shift", "token_shift", {"x": "BTD"}),
]


def tensor(spelling, dtype, has_backward):
    shape = [SIZES[letter] for letter in spelling.lstrip("*#=")]
    if spelling.startswith("="):
        return shape[0]
    if spelling.startswith("#"):
        return torch.zeros(shape, dtype=torch.int64)
    return torch.rand(shape, dtype=dtype, requires_grad=has_backward and not spelling.startswith("*"))


def case(module, name, tensors, *rest, dtype=torch.float32):
    """The wrapper has the names of the tensors for its parameters, so that a report has them."""

    def build():
        function = getattr(importlib.import_module(module), name)
        scope = {"function": getattr(function, "apply", function), "rest": rest}
        by_keyword = module == "fla.ops" and name != "fused_recurrent_gla"
        passed = ", ".join(f"{one}={one}" if by_keyword else one for one in tensors)
        wrapper = eval(f"lambda {', '.join(tensors)}: function({passed}, *rest)", scope)
        return wrapper, *(tensor(spelling, dtype, name not in FORWARD_ONLY) for spelling in tensors.values())

    return f"{module.partition('.')[0]}.{name}", build


CASES = dict(
    [
        *(case(f"liger_kernel.ops.{module}", *rest) for module, *rest in LIGER),
        *(case(f"fla.modules.{module}", *rest) for module, *rest in MODULES),
        case("fla.ops.attnres", "fused_attnres", {"query": "D", "residuals": "GBTD", "rms_weight": "D"}),
        case(
            "fla.ops.wall_attn",
            "parallel_wall_attn_decode",
            {"q": "*BGHK", "v": "*BTHV", "p": "*BGHK", "k": "*BTHK", "r": "*BNHK"},
            None,
            0.5,
            16,
        ),
        *(
            case(
                "fla.ops",
                f"{prefix}_{family}",
                tensors,
                dtype=torch.float32 if family == "path_attn" else torch.bfloat16,
            )
            for family, (prefixes, tensors) in FAMILIES.items()
            for prefix in prefixes.split()
        ),
    ]
)


def is_traced(report):
    return bool(report["paths"]) and not any("cannot be traced" in one["reason"] for one in report["open"])


def print_table(results):
    print("| library | wrappers | traced | accesses | settled | findings | missing asserts | median, s |")
    print("| --- " * 8 + "|")
    libraries = collections.defaultdict(list)
    for name, result in results.items():
        libraries[name.partition(".")[0]].append(result)
    for library, reports in libraries.items():
        sums = [sum(report[key] for report in reports) for key in ("accesses", "settled_accesses")]
        lengths = [sum(len(report[key]) for report in reports) for key in ("findings", "missing_asserts")]
        seconds = round(statistics.median(report["seconds"] for report in reports), 1)
        print(
            "|",
            " | ".join(
                map(str, [library, len(reports), sum(map(is_traced, reports)), *sums, *lengths, seconds])
            ),
            "|",
        )


def report_within(seconds, function, *example):
    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(seconds)
    try:
        return sizevars.triton.check(function, *example)
    except TimeoutError:
        return sizevars.triton.Report("", open=(sizevars.triton.Open("", 0, "out of time"),))
    finally:
        signal.alarm(0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run only the wrappers whose names have one of these texts")
    parser.add_argument("--json", type=Path, help="write the reports here")
    parser.add_argument("--limit", type=int, default=120, help="the seconds for one wrapper")
    options, results = parser.parse_args(), {}
    for name, build in CASES.items():
        if not options.names or any(part in name for part in options.names):
            given, start = build(), time.perf_counter()
            report = report_within(options.limit, *given)
            results[name] = report.as_json() | {"seconds": time.perf_counter() - start}
            print(f"# {name}, {results[name]['seconds']:.1f} s\n{report}\n", flush=True)
    print_table(results)
    if options.json:
        options.json.write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
