"""Quantises and optimises exported models with onnxruntime's own tools, as for deployment."""

import argparse
import collections
import contextlib
import logging
import os
import tempfile
from pathlib import Path

import onnx
import onnxruntime
from onnx_support import feed_for
from onnxruntime import quantization
from onnxruntime.transformers import optimizer

USUAL_SIZE = 48


class Calibration(quantization.CalibrationDataReader):
    def __init__(self, path):
        model = onnx.load(path)
        dims = (one.type.tensor_type.shape.dim for one in model.graph.input)
        sizes = collections.defaultdict(lambda: USUAL_SIZE, batch=2)
        shapes = [[dim.dim_value or sizes[dim.dim_param] for dim in one] for one in dims]
        self.feeds = iter([feed_for(model, shapes)])

    def get_next(self):
        return next(self.feeds, None)


def optimise(source, target, level="ORT_ENABLE_EXTENDED"):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, level)
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(source, options)


def fuse(source, target):
    optimizer.optimize_model(str(source), "bert", opt_level=0).save_model_to_file(str(target))


def dynamic_int8(source, target):
    quantization.quantize_dynamic(source, target)
    optimise(target, target)


def static_int8(source, target):
    quantization.quantize_static(source, target, Calibration(source))
    optimise(target, target, "ORT_ENABLE_ALL")


def fused_int8(source, target):
    fuse(source, target)
    quantization.quantize_dynamic(target, target, extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT})


def for_this_processor(source, target):
    optimise(source, target, "ORT_ENABLE_ALL")


def deploy(source, folder):
    for make in (fuse, dynamic_int8, static_int8, fused_int8, for_this_processor):
        target = folder / f"{source.stem}-{make.__name__}.onnx"
        try:
            make(source, target)
            onnxruntime.InferenceSession(target)
        except Exception as error:  # the tools' errors share no narrower base
            print(f"{target.name}: {str(error)[:100]}")
            target.unlink(missing_ok=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=os.path.abspath, help="for the results")
    parser.add_argument("models", nargs="+", type=os.path.abspath)
    options = parser.parse_args()
    logging.disable(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):  # the tools leave files there
        for source in options.models:
            deploy(Path(source), Path(options.folder))


if __name__ == "__main__":
    main()
