// printf, assertions and dumps.
#pragma once

#include <assert.h>
#include <stdio.h>
#undef TMP_MAX  // a kernel may use the name, since the device has no <stdio.h>

#include "ascendsim/tensors.h"

// On a core the C library's `printf` and `assert` reach Python too: see `runtime/core.cpp`. This
// overload is for `half`, which C's variable arguments do not promote.
#ifdef __CCE_AICORE__
template <class... Arguments>
int printf(const char* format, const Arguments&... arguments) {
    ASCENDSIM_FORWARD("ascendc.printf", "*", format, arguments...);
    return 0;
}
#endif

namespace ascendsim {

template <class... Message>
void fail(const char* condition, const Message&... message) {
    ASCENDSIM_FORWARD("service.assertion_failed", "*", condition, message...);
}

}  // namespace ascendsim

#define ascendc_assert(condition, ...) \
    ((condition) ? (void)0 : ::ascendsim::fail(#condition, ##__VA_ARGS__))

// As on the device, these are for CPU debugging alone, and `assert` may take a message.
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define ASCENDC_DEBUG_WARNING(...)
#define ASCENDC_REPORT_NOT_SUPPORT(...)
#define ASSERT(...)
#define DEBUG_CODE(...)
#define KERNEL_LOG(...)
#if defined(__CCE_AICORE__) && !defined(NDEBUG)
#undef assert
#define assert ascendc_assert
#else
#undef assert
#define assert(condition, ...) ASCENDSIM_HOST_ASSERT(condition)
#endif
#ifdef NDEBUG
#define ASCENDSIM_HOST_ASSERT(condition) ((void)0)
#else
#define ASCENDSIM_HOST_ASSERT(condition)                                                         \
    ((condition) ? (void)0                                                                       \
                 : ((void)::fprintf(stderr, "%s:%d: assertion failed: %s\n", __FILE__, __LINE__, \
                                    #condition),                                                 \
                    __builtin_abort()))
#endif

template <class... Arguments>
void PRINTF(const char* format, const Arguments&... arguments) {
    printf(format, arguments...);
}

#define ASCENDSIM_DUMP(name, space)                                                   \
    template <class T>                                                                \
    void name(const ASCENDSIM_ANYWHERE T* input, uint32_t desc, uint32_t dump_size) { \
        auto start = ascendsim::pointer(space, input);                                \
        ASCENDSIM_FORWARD("ascendc.DumpTensor", "- - -", start, desc, dump_size);     \
    }
ASCENDSIM_DUMP(asc_dump, "")
ASCENDSIM_DUMP(asc_dump_gm, "GM")
ASCENDSIM_DUMP(asc_dump_ubuf, "UB")
ASCENDSIM_DUMP(asc_dump_l1buf, "L1")
ASCENDSIM_DUMP(asc_dump_cbuf, "L0C")
#undef ASCENDSIM_DUMP

template <int = 0>
void asc_time_stamp(uint32_t desc_id) {
    ASCENDSIM_FORWARD("ascendc.PrintTimeStamp", "-", desc_id);
}

// Marks for the vendor's profiler. Here the whole kernel is always traced.
inline void asc_prof_start() {}
inline void asc_prof_stop() {}
#define TRACE_START(id)
#define TRACE_STOP(id)

namespace cce {
using ::printf;
}

namespace AscendC {
// For the vendor's check of GM accesses. Here every access is checked.
inline void OOMCheckAddrRange(const void*, uint64_t) {}
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}
using ::printf;
using ::PRINTF;
}  // namespace AscendC
