"""Compiling: messages, the cache, and files as people save them."""

import subprocess
import sys

import numpy as np
import pytest

import ascendsim
from ascendsim.frontends.cpp import toolchain
from ascendsim.frontends.cpp.device import build_device
from ascendsim.frontends.cpp.options import Options
from tests.cpp.compiling import compiled

STORE = """#include "value.h"
__global__ __vector__ void store(__gm__ int32_t* out) {
    *out = VALUE;
    dcci(out, ENTIRE_DATA_CACHE, CACHELINE_OUT);
}
"""


def stored(module):
    out = np.zeros(1, np.int32)
    ascendsim.launch(module.store, out)
    return out[0]


def test_a_build_is_kept_until_a_header_or_an_option_changes(tmp_path, monkeypatch):
    (common := tmp_path / "common").mkdir()
    (common / "value.h").write_text("#define VALUE BASE + 1\n")

    def build(base):
        return compiled(tmp_path, STORE, include=[common], define={"BASE": base})

    assert stored(build(10)) == 11
    with monkeypatch.context() as patch:
        patch.setattr(toolchain, "clang", lambda *_: pytest.fail("it was compiled again"))
        assert stored(build(10)) == 11
    assert stored(build(20)) == 21
    (common / "value.h").write_text("#define VALUE BASE + 2\n")
    assert stored(build(20)) == 22
    (tmp_path / "value.h").write_text("#define VALUE 3\n")  # nearer than the other
    assert stored(build(20)) == 3


def test_a_file_from_windows_in_a_chinese_folder(tmp_path):
    (folder := tmp_path / "我的 算子").mkdir()
    (folder / "value.h").write_bytes("// 常量\r\n#define VALUE 1 / *out\r\n".encode("gbk"))
    text = STORE.replace("VALUE;", "VALUE;  // 写出").replace("\n", "\r\n")
    (path := folder / "核 函数.cpp").write_bytes(text.encode("utf-8-sig"))
    result = ascendsim.launch(ascendsim.compile(path).store, np.zeros(1, np.int32), check="report")
    (place,) = result.errors[0].locations
    assert (place.file, place.line, place.source) == (str(path), 3, "*out = VALUE;  // 写出")


BROKEN = """#include "kernel_operator.h"
using namespace AscendC;
template <class T> __aicore__ void helper(LocalTensor<T> t) {
    Add(t, t, 8);
}
__global__ __vector__ void broken() {
    helper(LocalTensor<half>());
    Hccl hccl;
    AscendC::Scatter(1);
}
"""


def test_a_compile_error_gives_the_users_lines_and_every_name_that_is_not_offered(tmp_path):
    with pytest.raises(ascendsim.CompileError) as caught:
        compiled(tmp_path, BROKEN)
    message = str(caught.value)
    assert message.startswith(str(tmp_path / "kernel.cpp"))
    assert "kernel.cpp:4: error: no matching function for call to 'Add'\n    4 | Add(t" in message
    assert "`Hccl` is a vendor name that is not offered" in message
    assert "`Scatter` is a vendor name that is not offered" in message


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('\n#include "absent.h"\n', "kernel.cpp:2: error: 'absent.h' file not found"),
        ("__global__ __vector__ void open(int a {\n", "kernel.cpp:1: error: expected"),
        (
            "void f();\n__global__ __vector__ void k() { f(); }\n",
            r"`f\(\)` is used but not defined",
        ),
    ],
)
def test_other_things_that_do_not_build(tmp_path, text, complaint):
    with pytest.raises(ascendsim.CompileError, match=complaint):
        compiled(tmp_path, text)


def test_what_is_not_there_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="no source file"):
        ascendsim.compile(tmp_path / "absent.cpp")
    with pytest.raises(FileNotFoundError, match="no include folder"):
        compiled(tmp_path, "", include=tmp_path / "absent")


def test_without_the_extra_the_message_is_the_pip_command(tmp_path):
    (tmp_path / "main.asc").write_text("int main() {}")
    hidden = "import sys; sys.modules['ziglang'] = None; from ascendsim.cli import main; main()"
    command = [sys.executable, "-c", hidden, "run", str(tmp_path / "main.asc")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2
    assert 'pip install "ascendsim[cpp]"' in done.stderr
    assert "Traceback" not in done.stderr


def test_an_instance_of_a_kernel_named_like_a_builtin(tmp_path):
    """The launch lacks its template argument, as some in operator projects do."""
    text = """#include "kernel_operator.h"
template <int value>
__global__ __vector__ void sqrt(__gm__ int32_t* out) {
    *out = value;
}
void sqrt_do(int32_t* out) { sqrt<<<1, nullptr, nullptr>>>(out); }
"""
    (path := tmp_path / "kernel.cpp").write_text(text, encoding="utf-8")
    build = build_device([path], Options(), "sqrt<3>")
    assert [kernel.name for kernel in build.kernels] == ["sqrt<3>"]


def test_a_cache_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("ASCENDSIM_CACHE", str(tmp_path / "file" / "cache"))
    with pytest.raises(OSError, match="set ASCENDSIM_CACHE"):
        compiled(tmp_path, STORE)


def test_a_message_calls_half_by_its_name(tmp_path):
    with pytest.raises(ascendsim.CompileError, match="of type 'half'"):
        compiled(tmp_path, "__aicore__ void f() { int* p = 1.0f16; }")
