"""For each kernel, a shape at which its example runs in no time."""

SHAPES = {
    "cast": (5, 7),
    "fft": (2, 60),
    "flash_attention": (2, 20, 16),
    "matmul": (5, 7, 9),
    "rms_norm": (3, 40),
    "rope": (4, 2, 32),
    "rotate_matrix": (1, 4, 2, 16),
    "softmax": (3, 40),
    "transpose021": (2, 5, 7),
}
