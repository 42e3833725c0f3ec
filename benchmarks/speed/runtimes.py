"""ONNX Runtime and OpenVINO, in the place of the PyTorch encoder that a peer calls."""

import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from canmt.errors import UnavailableError

Feed = dict[str, np.ndarray]
Session = Callable[[Feed], Sequence[np.ndarray]]
Runtime = Callable[[Path, str, Feed], Session]  # from an ONNX file, a precision and a sample batch


def _onnx_runtime(file: Path, precision: str, _: Feed) -> Session:
    import onnxruntime
    import torch
    from onnxruntime.quantization import quantize_dynamic

    if precision == "int8":
        file, exact = file.with_name("int8.onnx"), file
        quantize_dynamic(
            exact,
            file,
            ["MatMul"],
            per_channel=True,
            reduce_range=not torch.cpu._is_vnni_supported(),
            use_external_data_format=True,
        )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    return lambda feed: session.run(None, feed)


def _openvino(file: Path, precision: str, sample: Feed) -> Session:
    import openvino
    import torch

    core = openvino.Core()
    model = core.read_model(file)
    if precision == "int8":
        import nncf

        with redirect_stdout(sys.stderr):  # its progress bars
            model = nncf.quantize(model, nncf.Dataset([sample]), model_type=nncf.ModelType.TRANSFORMER)
    settings = {
        "INFERENCE_PRECISION_HINT": "bf16" if precision == "bfloat16" else "f32",
        "INFERENCE_NUM_THREADS": torch.get_num_threads(),
    }
    compiled = core.compile_model(model, "CPU", settings)
    return lambda feed: compiled(feed).to_tuple()


def runtimes_for(precision: str) -> dict[str, Runtime]:
    """By name. ONNX Runtime has no bfloat16 products on x86."""
    if not all(map(find_spec, ("openvino", "nncf"))):
        raise UnavailableError("it needs OpenVINO, which `make bench` installs")
    return {"OpenVINO": _openvino} | ({} if precision == "bfloat16" else {"ONNX Runtime": _onnx_runtime})


def run_in(runtime: Runtime, precision: str, file: Path, encoder: Any) -> None:
    """From now on `encoder` runs there. Its first call is exported to `file`, unless that exists."""
    import torch
    from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

    def feed(given: Any) -> Feed:
        tensors = filter(torch.is_tensor, tree_leaves(given))
        return {f"input_{number}": tensor.numpy() for number, tensor in enumerate(tensors)}

    def first_call(*args: Any, **kwargs: Any) -> Any:
        del encoder.forward
        outputs, layout = tree_flatten(encoder(*args, **kwargs))
        if not file.exists():
            _export(encoder, args, kwargs, file)
        session = runtime(file, precision, feed((args, kwargs)))

        def forward(*args: Any, **kwargs: Any) -> Any:
            found = map(torch.from_numpy, session(feed((args, kwargs))))
            return tree_unflatten([each if each is None else next(found) for each in outputs], layout)

        encoder.forward = forward
        return forward(*args, **kwargs)

    encoder.forward = first_call


def _export(encoder: Any, args: Any, kwargs: Any, file: Path) -> None:
    """With the call's tensors as the inputs, of any batch size and length."""
    import torch
    from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

    leaves, layout = tree_flatten((args, kwargs))

    class Flat(torch.nn.Module):
        def forward(self, *tensors: torch.Tensor) -> tuple[torch.Tensor, ...]:
            given = iter(tensors)
            args, kwargs = tree_unflatten([next(given) if torch.is_tensor(x) else x for x in leaves], layout)
            return tuple(filter(torch.is_tensor, tree_leaves(encoder(*args, **kwargs))))

    flat = Flat().eval()
    flat.add_module("encoder", encoder)
    with torch.inference_mode(False), torch.no_grad():
        tensors = tuple(each.clone() for each in leaves if torch.is_tensor(each))
        names = [f"input_{number}" for number in range(len(tensors))]
        sizes = dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC)
        shapes = ((sizes,) * len(tensors),)
        torch.onnx.export(flat, tensors, file, input_names=names, dynamic_shapes=shapes, verbose=False)
