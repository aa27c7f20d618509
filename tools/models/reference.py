#!/usr/bin/env python3
"""Writes the tensors against which lang-tests/unit/network.c checks hunch's network.

The network is the paper's, at a small width, built from PyTorch Geometric's own layers. This script alone needs
PyTorch Geometric; building, training and testing do not.
"""

import json
import struct
import sys
from pathlib import Path

import torch
from torch_geometric.nn import GraphNorm, SAGEConv

FEATURES, WIDTH, LAYERS = 5, 4, 3
SIZES = [6, 4]
ARCS = [(0, 1), (1, 2), (1, 5), (2, 3), (2, 4), (3, 4), (4, 1), (6, 7), (6, 8), (7, 9), (8, 9)]
BRANCHES = [(1, 2, 5), (2, 3, 4), (6, 7, 8)]


def checksum(data: bytes) -> str:
    whole = len(data) - len(data) % 8
    total = 0xCBF29CE484222325
    for word in [*struct.unpack(f"<{whole // 8}Q", data[:whole]), *data[whole:]]:
        total = (total ^ word) * 0x100000001B3 % 2**64
    return f"{total:016x}"


def write(path: Path, tensors: dict[str, torch.Tensor]) -> None:
    header: dict[str, object] = {}
    data = b""
    for name, tensor in tensors.items():
        raw = struct.pack(f"<{tensor.numel()}f", *tensor.flatten().tolist())
        header[name] = {"dtype": "F32", "shape": list(tensor.shape), "data_offsets": [len(data), len(data) + len(raw)]}
        data += raw
    header["__metadata__"] = {"format": "hunch-reference", "version": "1", "checksum": checksum(data)}
    text = json.dumps(header, separators=(",", ":")).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)


def main() -> None:
    torch.manual_seed(1)
    torch.set_default_dtype(torch.float64)
    convolutions = [SAGEConv(WIDTH if layer else FEATURES, WIDTH) for layer in range(LAYERS)]
    norms = [GraphNorm(WIDTH) for _ in range(LAYERS)]
    head = [torch.nn.Linear(3 * WIDTH, 2 * WIDTH), torch.nn.Linear(2 * WIDTH, WIDTH), torch.nn.Linear(WIDTH, 1)]
    for module in [*convolutions, *norms, *head]:
        for parameter in module.parameters():
            torch.nn.init.uniform_(parameter, -1, 1)

    features = state = torch.randn(sum(SIZES), FEATURES)
    edges = torch.tensor(ARCS + [(target, source) for source, target in ARCS]).T
    batch = torch.repeat_interleave(torch.tensor(SIZES))
    for layer in range(LAYERS):
        state = norms[layer](convolutions[layer](torch.nn.functional.gelu(state) if layer else state, edges), batch)
    logits = state[torch.tensor(BRANCHES)].flatten(1)
    for depth, linear in enumerate(head):
        logits = linear(torch.nn.functional.gelu(logits) if depth else logits)
    labels, weights = torch.rand(len(BRANCHES), 1), torch.rand(len(BRANCHES), 1)
    loss = torch.nn.functional.binary_cross_entropy_with_logits(logits, labels, weights, reduction="sum")
    loss.backward()

    tensors = {
        "features": features,
        "arcs": torch.tensor(ARCS),
        "branches": torch.tensor(BRANCHES),
        "sizes": torch.tensor([SIZES]),
        "targets": torch.cat([labels, 1 - labels], 1) * weights,
        "logits": logits,
        "loss": loss.reshape(1, 1),
    }
    for prefix, take in (("", lambda parameter: parameter), ("gradient.", lambda parameter: parameter.grad)):
        for layer, (convolution, norm) in enumerate(zip(convolutions, norms)):
            tensors[f"{prefix}layer.{layer}.own"] = take(convolution.lin_r.weight).T
            tensors[f"{prefix}layer.{layer}.neighbours"] = take(convolution.lin_l.weight).T
            tensors[f"{prefix}layer.{layer}.bias"] = take(convolution.lin_l.bias)[None]
            tensors[f"{prefix}layer.{layer}.norm"] = torch.stack(
                [take(norm.weight), take(norm.bias), take(norm.mean_scale)]
            )
        for depth, linear in enumerate(head):
            tensors[f"{prefix}head.{depth}.weight"] = take(linear.weight).T
            tensors[f"{prefix}head.{depth}.bias"] = take(linear.bias)[None]
    write(Path(sys.argv[1]), tensors)


if __name__ == "__main__":
    main()
