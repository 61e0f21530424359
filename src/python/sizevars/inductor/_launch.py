"""The launcher of a Triton kernel with variants. Wrappers hold a copy of the class, and run without us."""

from __future__ import annotations


class SizevarsLauncher:
    """Runs the variant that `plan` names for the sizes, or else Inductor's own kernel, which is the last.

    The one for the example is compiled with the graph, and each other when it is first needed.
    """

    def __init__(self, compiler, name, device, places, plan, sources, first):  # type: ignore[no-untyped-def]
        import functools
        import operator

        self.compiler, self.name, self.device = compiler, name, device
        self.plan, self.sources, self.first, self.kernels = plan, sources, first, {}
        self.sizes_in = operator.itemgetter(*places, places[0])
        self.choose = functools.lru_cache(maxsize=4096)(self.choose_anew)

    def choose_anew(self, sizes):  # type: ignore[no-untyped-def]
        try:
            variant, rows = self.plan(*sizes[:-1])
            precomputed = rows[variant]
        except (ValueError, ZeroDivisionError):
            variant, precomputed = len(self.sources) - 1, []
        if variant not in self.kernels:
            source = self.sources[variant]
            scope = {
                "kernel": self.compiler.triton(self.name, source, device_str=self.device)
                if source
                else self.first()
            }
            self.compiler.wait(scope)
            self.kernels[variant] = scope["kernel"]
        return self.kernels[variant], precomputed

    def run(self, *arguments, **keywords):  # type: ignore[no-untyped-def]
        kernel, precomputed = self.choose(self.sizes_in(arguments))
        return kernel.run(*arguments, *precomputed, **keywords)
