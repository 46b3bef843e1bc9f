"""Writes a PyTorch module as model.mlir, with an input and PyTorch's result. Needs torch-mlir."""

from pathlib import Path

import numpy as np
import torch
from torch_mlir import fx

model = torch.nn.Sequential(torch.nn.Linear(512, 512), torch.nn.GELU()).eval()
x = torch.randn(8, 512)

module = fx.export_and_import(model, x, output_type="linalg-on-tensors")
Path("model.mlir").write_text(str(module))
np.save("x.npy", x.numpy())
np.save("y.npy", model(x).detach().numpy())
