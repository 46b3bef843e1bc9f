"""Calls the kernel of linear.mlir on PyTorch tensors. Needs opsmith-cuda and nvcc on the path."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path


def build(arch: str) -> Callable[..., int]:
    """Returns launch_linear(x, w, bias, y, rows, stream), which gives a cudaError_t."""
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(folder, "linear.cu"), Path(folder, "linear.so")
        function = Path(__file__).with_suffix(".mlir")
        subprocess.run(["opsmith-cuda", function, "--arch", arch, "-o", source], check=True)
        flags = [f"-arch={arch}", "-shared", "-Xcompiler=-fPIC"]
        subprocess.run(["nvcc", *flags, source, "-o", library], check=True)
        launcher = ctypes.CDLL(str(library)).launch_linear
    launcher.argtypes = [*[ctypes.c_void_p] * 4, ctypes.c_int64, ctypes.c_void_p]
    return launcher


def main() -> None:
    import torch

    major, minor = torch.cuda.get_device_capability()
    launch = build(f"sm_{major}{minor}")

    # A launcher sees only pointers: the tensors must be contiguous, and of the function's types.
    x, w, bias = (
        torch.randn(shape, dtype=torch.float16, device="cuda")
        for shape in [(300, 512), (1024, 512), (1024,)]
    )
    y = torch.empty(len(x), 1024, dtype=torch.float16, device="cuda")
    pointers = [tensor.data_ptr() for tensor in (x, w, bias, y)]
    if status := launch(*pointers, len(x), torch.cuda.current_stream().cuda_stream):
        raise RuntimeError(f"the launcher returned CUDA error {status}")

    expected = torch.relu(x.float() @ w.float().T + bias.float())
    torch.testing.assert_close(y.float(), expected, rtol=2e-3, atol=2e-3)
    print("The kernel agrees with PyTorch.")


if __name__ == "__main__":
    main()
