import ascendsim


def compiled(folder, text, name="kernel.cpp", **options):
    path = folder / name
    path.write_text(text, encoding="utf-8")
    return ascendsim.compile(path, **options)


def line_of(text, mark):
    """The number of the one line that ends with the comment `// mark`."""
    (number,) = [n for n, line in enumerate(text.splitlines(), 1) if line.endswith(f"// {mark}")]
    return number
