// CPU debugging: memory that host and kernel share, and launches as plain calls.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "acl/acl.h"
#include "kernel_operator.h"

enum class KernelMode { MIX_MODE = 0, AIC_MODE, AIV_MODE, MIX_AIC_1_1 };

namespace ascendsim {

// Device memory of which the host has a copy at the same address, exchanged around each launch.
struct Mirror {
    Bytes bytes;
    Mirror* next;
};
inline Mirror* mirrors = nullptr;

inline void pull(Bytes bytes) {
    ASCENDSIM_FORWARD("service.read", "- -", address_of(bytes.start), bytes.size, returned(bytes));
}

inline void launch_mirrored(int64_t blocks) {
    for (Mirror* each = mirrors; each; each = each->next) {
        ASCENDSIM_FORWARD("service.mirror", "- -", address_of(each->bytes.start), each->bytes);
    }
    launch(blocks);
    for (Mirror* each = mirrors; each; each = each->next) pull(each->bytes);
}

}  // namespace ascendsim

namespace AscendC {

inline void* GmAlloc(size_t size) {
    void* start = nullptr;
    size += !size;
    aclrtMalloc(&start, size, ACL_MEM_MALLOC_HUGE_FIRST);
    int flags = MAP_PRIVATE | MAP_ANONYMOUS;
    if (!start || mmap(start, size, PROT_READ | PROT_WRITE, flags, -1, 0) != start) {
        fprintf(stderr, "error: GmAlloc cannot have %zu bytes\n", size);
        exit(EXIT_FAILURE);
    }
    auto* mirror = static_cast<ascendsim::Mirror*>(malloc(sizeof(ascendsim::Mirror)));
    *mirror = {{start, size}, ascendsim::mirrors};
    ascendsim::mirrors = mirror;
    ascendsim::pull(mirror->bytes);
    return start;
}

inline void GmFree(void* start) {
    for (auto** link = &ascendsim::mirrors; *link; link = &(*link)->next) {
        if (ascendsim::Mirror* mirror = *link; mirror->bytes.start == start) {
            munmap(start, mirror->bytes.size);
            *link = mirror->next;
            free(mirror);
            break;
        }
    }
    ASCENDSIM_ACL("free", "GmFree", ascendsim::address_of(start));
}

inline void SetKernelMode(KernelMode mode) {
    ASCENDSIM_FORWARD("service.set_kernel_mode", "-", static_cast<int>(mode));
}

}  // namespace AscendC

#define ICPU_RUN_KF(kernel, blocks, ...) \
    ((kernel)(__VA_ARGS__), ::ascendsim::launch_mirrored(blocks))
#define ICPU_SET_TILING_KEY(key) \
    ASCENDSIM_FORWARD("service.set_tiling_key", "-", static_cast<uint64_t>(key))
