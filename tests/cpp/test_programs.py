"""Whole programs, through `ascendsim run`."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.command import command
from tests.cpp.compiling import line_of

KERNELS = r"""
#include "kernel_operator.h"
#include "scale.h"

#if __NPU_ARCH__ != 2201  // which the host's pass meets
__simd_vf__ inline void ForALaterChip() { AscendC::Reg::MaskReg mask; }
#endif

template <class T> __aicore__ void scale_all(__gm__ T* x, Scale scale) {
    for (int i = 0; i < scale.count; ++i) x[i] = x[i] * scale.factor;  // read
    dcci(x, ENTIRE_DATA_CACHE, CACHELINE_OUT);
}

extern "C" __global__ __aicore__ void scaled(GM_ADDR x, Scale scale) {
    scale_all((__gm__ int32_t*)x, scale);
}

template <class T> __global__ __vector__ void deduced(__gm__ T* x, Scale scale, long long) {
    scale_all(x, scale);
}

__global__ __mix__(0, 1) void endless() {
    AscendC::SyncAll();
    AscendC::printf("started\n");
    for (;;) pipe_barrier(PIPE_V);
}

__global__ __vector__ void spill(__gm__ int32_t* x) {
    copy_ubuf_to_gm(x, (__ubuf__ int32_t*)256, 0, 1, 1, 0, 0);
}

void spill_to(int32_t* x) { spill<<<1, nullptr, nullptr>>>(x); }
void by_chevrons(int32_t* x, void* stream) {
    deduced<<<1, nullptr,
              stream>>>(x, {4, FACTOR}, 0);
}
void for_ever() { endless<<<4, nullptr, nullptr>>>(); }
"""

MAIN = r"""
#include <stdio.h>
#include <string.h>
#include <memory>  // whose cleared arrays, unlike `code`, are members
#include "acl/acl.h"
#include "runtime/rt_ffts.h"
#include "aclrtlaunch_scaled.h"
#include "tikicpulib.h"
#include "scale.h"

extern "C" __global__ __aicore__ void scaled(GM_ADDR x, Scale scale);
void by_chevrons(int32_t* x, void* stream);
void spill_to(int32_t* x);
void for_ever();

const char* TEXT = R"cpp(
template <int N> __global__ __vector__ void put(__gm__ int32_t* x) {
    x[0] = N + EXTRA;
    dcci(x, ENTIRE_DATA_CACHE, CACHELINE_OUT);
})cpp";

int main(int, char** argv) {
    auto is = [&](const char* way) { return !strcmp(argv[1], way); };
    int32_t host[4] = {1, 2, 3, 4}, *x = nullptr;
    Scale scale{4, 3};
    aclrtStream stream;
    aclrtCreateStream(&stream);
    aclrtMalloc((void**)&x, sizeof host, ACL_MEM_MALLOC_HUGE_FIRST);
    if (!is("unwritten")) aclrtMemcpy(x, sizeof host, host, sizeof host, ACL_MEMCPY_HOST_TO_DEVICE);

    if (is("chevrons") || is("unwritten")) by_chevrons(x, stream);
    if (is("named")) ACLRT_LAUNCH_KERNEL(scaled)(1, stream, x, &scale);
    if (is("debugging")) {
        auto* shared = (int32_t*)AscendC::GmAlloc(sizeof host);
        memcpy(shared, host, sizeof host);
        ICPU_RUN_KF(scaled, 1, (uint8_t*)shared, scale);
        memcpy(host, shared, sizeof host);
        aclrtMemcpy(x, sizeof host, host, sizeof host, ACL_MEMCPY_HOST_TO_DEVICE);
        AscendC::GmFree(shared);
    }
    if (is("graph")) {
        aclmdlRI graph;
        aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL);
        aclrtMemsetAsync(x, 4, 0, 4, stream);
        by_chevrons(x, stream);
        aclmdlRICaptureEnd(stream, &graph);
        for (int i = 0; i < 3; ++i) aclmdlRIExecuteAsync(graph, stream);
    }
    if (is("compiled")) {
        aclrtcProg program;
        aclrtBinHandle binary;
        aclrtFuncHandle function;
        const char *option = "-DEXTRA=2", *name;
        size_t size;
        aclrtcCreateProg(&program, TEXT, "put.asc", 0, nullptr, nullptr);
        aclrtcAddNameExpr(program, "put<40>");
        aclrtcCompileProg(program, 1, &option);
        aclrtcGetLoweredName(program, "put<40>", &name);
        aclrtcGetBinDataSize(program, &size);
        char code[size] = {0};
        aclrtcGetBinData(program, code);
        aclrtBinaryLoadFromData(code, size, nullptr, &binary);
        aclrtBinaryGetFunction(binary, name, &function);
        void* arguments[] = {&x};
        aclrtLaunchKernelWithArgsArray(function, 1, stream, nullptr, arguments);
    }
    if (is("overrun")) ACLRT_LAUNCH_KERNEL(scaled)(1, stream, x + 100, &scale);
    if (is("long copy")) aclrtMemset(x, 4096, 0, 4096);
    if (is("touch")) x[0] = 1;
    if (is("fail")) return 3;
    if (is("spill")) spill_to(x);
    if (is("endless")) for_ever();

    uint64_t flags = 0;
    if (uint32_t length; rtGetC2cCtrlAddr(&flags, &length) || !flags) return 4;

    int status = aclrtSynchronizeStream(stream);
    aclrtMemcpy(host, sizeof host, x, sizeof host, ACL_MEMCPY_DEVICE_TO_HOST);
    printf("status %d: %d %d %d %d\n", status, host[0], host[1], host[2], host[3]);
}
"""


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    folder = tmp_path_factory.mktemp("program")
    (folder / "common").mkdir()
    (folder / "common" / "scale.h").write_text("struct Scale { int count, factor; };\n")
    (folder / "kernels.asc").write_text(KERNELS)
    (folder / "main.cpp").write_text(MAIN)
    sources = [folder / "main.cpp", folder / "kernels.asc"]
    return ["run", *sources, "-I", folder / "common", "-DFACTOR=2"]


@pytest.mark.parametrize(
    ("way", "printed", "kernel"),
    [
        ("chevrons", "2 4 6 8", "deduced<int>"),
        ("named", "3 6 9 12", "scaled"),
        ("debugging", "3 6 9 12", "scaled"),
        ("graph", "0 16 24 32", "deduced<int>"),
        ("compiled", "42 2 3 4", "put<40>"),
    ],
)
def test_each_way_to_launch(words, way, printed, kernel):
    done = command(*words, "--", way)
    assert done.exit_code == 0, done.output
    assert done.stdout.startswith(f"status 0: {printed}\n")
    assert f"{kernel} on 910B2, 1 block" in done.stdout


def test_device_memory_starts_unwritten(words):
    done = command(*words, "--json", "--chip", "910B4", "--", "unwritten")
    assert done.exit_code == 1
    (finding,) = json.loads(done.stdout)["findings"]
    assert finding["code"] == "uninitialised"
    assert finding["locations"][0]["line"] == line_of(KERNELS, "read")
    assert "status 0" in done.stderr


def test_the_remedy_for_scratch_is_one_that_a_program_has(words):
    (finding,) = json.loads(command(*words, "--json", "--", "spill").stdout)["findings"]
    assert finding["help"].endswith("`tmp` in the name of its parameter")


@pytest.mark.parametrize(
    ("way", "told"),
    [
        ("overrun", "status 507015"),
        ("overrun", "error[out-of-bounds]"),
        ("long copy", "aclrtMemset: 4096 bytes do not fit the 32 that are allocated"),
        ("touch", "host code cannot touch device memory"),
        ("fail", "the program exited with status 3"),
    ],
)
def test_a_program_that_goes_wrong(words, way, told):
    done = command(*words, "--", way)
    assert done.exit_code == 1
    assert told in done.output


def test_wrong_usage(words, tmp_path):
    def refusal(*arguments):
        done = command(*arguments)
        assert done.exit_code == 2
        return done.stderr

    (tmp_path / "bad.cpp").write_text("int main() {\n  return nothing;\n}\n")
    assert "bad.cpp:2: error: use of undeclared identifier" in refusal("run", tmp_path / "bad.cpp")
    assert "there is no `main`" in refusal("run", *words[2:])
    assert "'chevrons' is not a C++ file" in refusal(*words, "chevrons")
    assert "--shape is not for C++ programs" in refusal(*words, "--shape", "8")
    assert "no source file" in refusal("run", tmp_path / "absent.asc")


def descendants(pid):
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [int(each) for each in children]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_ctrl_c_leaves_no_child_behind(words):
    line = [sys.executable, "-u", "-m", "ascendsim", *map(str, words), "--", "endless"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().endswith(b"started\n")
        children = descendants(process.pid)
        assert len(children) == 5  # the program, and four cores
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert not [pid for pid in children if os.path.exists(f"/proc/{pid}")]
