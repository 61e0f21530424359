"""A differential fuzzer of whole programs: eager, plain PyTorch and the adapter. See docs/inductor.md."""
