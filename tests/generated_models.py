"""A generated stand-in for OmniParser's detector: the same shapes, but it only finds magenta.

It checks the path around the network (tiles, letterbox, decoding, merging), not the network.
"""

import struct

SIDE, STEP, BOX = 640, 4, 16


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def message(*fields):
    """Protocol buffer fields, each a number with an integer, text or bytes."""
    out = b""
    for number, value in fields:
        if isinstance(value, int):
            out += varint(number << 3) + varint(value)
        else:
            data = value.encode() if isinstance(value, str) else value
            out += varint(number << 3 | 2) + varint(len(data)) + data
    return out


def tensor(name, shape, values, code="f"):
    data = struct.pack(f"<{len(values)}{code}", *values)
    return message(*((1, n) for n in shape), (2, {"f": 1, "q": 7}[code]), (8, name), (9, data))


def port(name, shape):
    sizes = message(*((1, message((1, n))) for n in shape))
    return message((1, name), (2, message((1, message((1, 1), (2, sizes))))))


def node(kind, inputs, output, **lists):
    attributes = (message((1, k), *((8, n) for n in v), (20, 7)) for k, v in lists.items())
    return message(*((1, i) for i in inputs), (2, output), (4, kind), *((5, a) for a in attributes))


def magenta_detector(rows=5, gain=2.0):
    """An ONNX file from [1, 3, 640, 640] to [1, rows, anchors], scoring each window's magenta."""
    cells = (SIDE - BOX) // STEP + 1
    centres = [BOX / 2 + STEP * cell for cell in range(cells)]
    anchors = cells * cells
    score = [gain * weight / BOX**2 for weight in (0.5, -1, 0.5) for _ in range(BOX**2)]
    kernel = [0.0] * (len(score) * (rows - 1)) + score
    grid = centres * cells + [y for y in centres for _ in centres] + [BOX] * anchors * (rows - 3)
    graph = message(
        (1, node("Conv", ["images", "kernel"], "a", kernel_shape=[BOX] * 2, strides=[STEP] * 2)),
        (1, node("Reshape", ["a", "shape"], "b")),
        (1, node("Add", ["b", "grid"], "output0")),
        (2, "magenta"),
        (5, tensor("kernel", [rows, 3, BOX, BOX], kernel)),
        (5, tensor("shape", [3], [1, rows, anchors], "q")),
        (5, tensor("grid", [1, rows, anchors], grid + [-1.05] * anchors)),
        (11, port("images", [1, 3, SIDE, SIDE])),
        (12, port("output0", [1, rows, anchors])),
    )
    return message((1, 8), (7, graph), (8, message((2, 17))))
