// ACL's runtime, served by `cpp/acl/`. There is one device, and each call ends before it
// returns, so streams and contexts are only tokens.
#pragma once

#include <stdlib.h>
#include <string.h>

#include "acl/acl_base.h"
#include "ascendsim/local_pointers.h"
#include "ascendsim/wire.h"

// The status of a service that may refuse. `call` is the name to blame.
#define ASCENDSIM_ACL(service, call, ...)                                                \
    [&] {                                                                                \
        aclError status = ACL_SUCCESS;                                                   \
        ASCENDSIM_FORWARD("service." service, "*", call, __VA_ARGS__, returned(status)); \
        return status;                                                                   \
    }()

enum aclrtMemcpyKind {
    ACL_MEMCPY_HOST_TO_HOST,
    ACL_MEMCPY_HOST_TO_DEVICE,
    ACL_MEMCPY_DEVICE_TO_HOST,
    ACL_MEMCPY_DEVICE_TO_DEVICE,
    ACL_MEMCPY_DEFAULT,
};

enum aclrtMemMallocPolicy {
    ACL_MEM_MALLOC_HUGE_FIRST,
    ACL_MEM_MALLOC_HUGE_ONLY,
    ACL_MEM_MALLOC_NORMAL_ONLY,
    ACL_MEM_MALLOC_HUGE_FIRST_P2P,
    ACL_MEM_MALLOC_HUGE_ONLY_P2P,
    ACL_MEM_MALLOC_NORMAL_ONLY_P2P,
    ACL_MEM_TYPE_LOW_BAND_WIDTH = 0x100,
    ACL_MEM_TYPE_HIGH_BAND_WIDTH = 0x1000,
};

enum aclrtRunMode { ACL_DEVICE, ACL_HOST };
enum aclrtLastErrLevel { ACL_RT_THREAD_LEVEL };
enum aclrtDevAttr {
    ACL_DEV_ATTR_AICORE_CORE_NUM = 101,
    ACL_DEV_ATTR_CUBE_CORE_NUM = 102,
    ACL_DEV_ATTR_VECTOR_CORE_NUM = 201,
};

constexpr uint32_t ACL_EVENT_SYNC = 1;
constexpr uint32_t ACL_EVENT_CAPTURE_STREAM_PROGRESS = 2;
constexpr uint32_t ACL_EVENT_TIME_LINE = 8;

namespace ascendsim {

inline uint64_t address_of(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

// 0 for the host's memory.
inline uint64_t on_device(const void* pointer) {
    uint64_t address = address_of(pointer);
    return TAGGED_END <= address && address < SIMULATED_END ? address : 0;
}

inline aclError make_token(void** token) {
    return token && (*token = calloc(1, sizeof(double))) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

inline aclError release(void* memory) {
    free(memory);
    return ACL_SUCCESS;
}

template <class T, class Value>
aclError answer(T* output, Value value) {
    if (!output) return ACL_ERROR_INVALID_PARAM;
    *output = value;
    return ACL_SUCCESS;
}

}  // namespace ascendsim

inline aclError aclInit(const char*) { return ACL_SUCCESS; }
inline aclError aclFinalize() { return ACL_SUCCESS; }
inline aclError aclrtSetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtResetDevice(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtResetDeviceForce(int32_t) { return ACL_SUCCESS; }
inline aclError aclrtGetDevice(int32_t* id) { return ascendsim::answer(id, 0); }
inline aclError aclrtGetDeviceCount(uint32_t* count) { return ascendsim::answer(count, 1); }
inline aclError aclrtGetRunMode(aclrtRunMode* mode) { return ascendsim::answer(mode, ACL_HOST); }

inline aclError aclrtGetDeviceInfo(uint32_t, aclrtDevAttr attribute, int64_t* value) {
    int64_t count = 0;
    bool is_vector = attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM;
    ASCENDSIM_FORWARD("service.core_count", "-", is_vector, returned(count));
    return ascendsim::answer(value, count);
}

inline const char* aclrtGetSocName() {
    static char name[64];
    ascendsim::Bytes text{name, sizeof name};
    ASCENDSIM_FORWARD("service.soc_name", "-", text.size, returned(text));
    return name;
}

inline const char* aclGetRecentErrMsg() {
    static char message[512];
    ascendsim::Bytes text{message, sizeof message};
    ASCENDSIM_FORWARD("service.last_message", "-", text.size, returned(text));
    return *message ? message : nullptr;
}

inline aclError aclrtCreateContext(aclrtContext* made, int32_t) {
    return ascendsim::make_token(made);
}
inline aclError aclrtDestroyContext(aclrtContext context) { return ascendsim::release(context); }
inline aclError aclrtSetCurrentContext(aclrtContext) { return ACL_SUCCESS; }
inline aclError aclrtCreateStream(aclrtStream* made) { return ascendsim::make_token(made); }
inline aclError aclrtCreateStreamWithConfig(aclrtStream* made, uint32_t, uint32_t) {
    return ascendsim::make_token(made);
}
inline aclError aclrtDestroyStream(aclrtStream stream) { return ascendsim::release(stream); }
inline aclError aclrtDestroyStreamForce(aclrtStream stream) { return ascendsim::release(stream); }

// Not a success once a fault has stopped a kernel.
inline aclError aclrtSynchronizeDevice() {
    aclError status = ACL_SUCCESS;
    ASCENDSIM_FORWARD("service.synchronize", "", returned(status));
    return status;
}
inline aclError aclrtSynchronizeStream(aclrtStream) { return aclrtSynchronizeDevice(); }
inline aclError aclrtSynchronizeStreamWithTimeout(aclrtStream, int32_t) {
    return aclrtSynchronizeDevice();
}
inline aclError aclrtGetLastError(aclrtLastErrLevel) { return aclrtSynchronizeDevice(); }
inline aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return aclrtSynchronizeDevice(); }

// An event holds the simulated time of all launches before it.
inline aclError aclrtCreateEvent(aclrtEvent* made) { return ascendsim::make_token(made); }
inline aclError aclrtCreateEventWithFlag(aclrtEvent* made, uint32_t) {
    return aclrtCreateEvent(made);
}
inline aclError aclrtCreateEventExWithFlag(aclrtEvent* made, uint32_t) {
    return aclrtCreateEvent(made);
}
inline aclError aclrtDestroyEvent(aclrtEvent event) { return ascendsim::release(event); }
inline aclError aclrtResetEvent(aclrtEvent, aclrtStream) { return ACL_SUCCESS; }
inline aclError aclrtStreamWaitEvent(aclrtStream, aclrtEvent) { return ACL_SUCCESS; }
inline aclError aclrtSynchronizeEvent(aclrtEvent) { return aclrtSynchronizeDevice(); }
inline aclError aclrtRecordEvent(aclrtEvent event, aclrtStream) {
    double now = 0;
    ASCENDSIM_FORWARD("service.elapsed_ms", "", returned(now));
    return ascendsim::answer(static_cast<double*>(event), now);
}
inline aclError aclrtEventElapsedTime(float* ms, aclrtEvent start, aclrtEvent end) {
    if (!start || !end) return ACL_ERROR_INVALID_PARAM;
    return ascendsim::answer(ms, *static_cast<double*>(end) - *static_cast<double*>(start));
}

inline aclError aclrtMalloc(void** made, size_t size, aclrtMemMallocPolicy) {
    if (!made || !size) return ACL_ERROR_INVALID_PARAM;
    uint64_t address = 0;
    ASCENDSIM_FORWARD("service.allocate", "-", size, returned(address));
    *made = reinterpret_cast<void*>(address);
    return address ? ACL_SUCCESS : ACL_ERROR_RT_MEMORY_ALLOCATION;
}
inline aclError aclrtMallocAlign32(void** made, size_t size, aclrtMemMallocPolicy policy) {
    return aclrtMalloc(made, size, policy);
}
// For `SetSyncBaseAddr`. The simulator's flags need no memory, so any address of the device does.
inline aclError aclrtGetHardwareSyncAddr(void** address) {
    return aclrtMalloc(address, 32, ACL_MEM_MALLOC_HUGE_FIRST);
}
inline int32_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* length) {
    *length = 32;
    return aclrtGetHardwareSyncAddr(reinterpret_cast<void**>(address));
}
inline aclError aclrtMallocCached(void** made, size_t size, aclrtMemMallocPolicy policy) {
    return aclrtMalloc(made, size, policy);
}
inline aclError aclrtFree(void* memory) {
    if (!memory) return ACL_ERROR_INVALID_PARAM;
    return ASCENDSIM_ACL("free", "aclrtFree", ascendsim::address_of(memory));
}
inline aclError aclrtMallocHost(void** made, size_t size) {
    if (!made || !size) return ACL_ERROR_INVALID_PARAM;
    return (*made = calloc(1, size)) ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}
inline aclError aclrtFreeHost(void* memory) { return ascendsim::release(memory); }

// As on the device, the addresses decide the direction.
inline aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count,
                            aclrtMemcpyKind) {
    if (!count) return ACL_SUCCESS;
    if (!dst || !src) return ACL_ERROR_INVALID_PARAM;
    uint64_t to = ascendsim::on_device(dst), from = ascendsim::on_device(src);
    const uint64_t sides[] = {to, from};
    for (uint64_t side : sides) {
        if (aclError refusal = ASCENDSIM_ACL("check", "aclrtMemcpy", side, count, destMax)) {
            return refusal;
        }
    }
    ascendsim::Bytes bytes{to ? src : dst, count};
    if (to && from) {
        ASCENDSIM_FORWARD("service.copy", "- - -", to, from, count);
    } else if (to) {
        ASCENDSIM_FORWARD("service.write", "- -", to, bytes);
    } else if (from) {
        ASCENDSIM_FORWARD("service.read", "- -", from, count, returned(bytes));
    } else {
        memmove(dst, src, count);
    }
    return ACL_SUCCESS;
}

inline aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
    if (!devPtr) return ACL_ERROR_INVALID_PARAM;
    uint64_t to = ascendsim::on_device(devPtr);
    if (aclError refusal = ASCENDSIM_ACL("check", "aclrtMemset", to, count, maxCount)) {
        return refusal;
    }
    if (to) {
        ASCENDSIM_FORWARD("service.fill", "- - -", to, value, count);
    } else {
        memset(devPtr, value, count);
    }
    return ACL_SUCCESS;
}

namespace ascendsim {

// An asynchronous copy, or a fill if it has no source.
struct Transfer {
    void* dst;
    size_t room;
    const void* src;
    int32_t value;
    size_t count;

    aclError run() const {
        return src ? aclrtMemcpy(dst, room, src, count, ACL_MEMCPY_DEFAULT)
                   : aclrtMemset(dst, room, value, count);
    }

    // Now, unless a graph is being captured.
    aclError submit() const {
        auto* kept = static_cast<Transfer*>(memcpy(malloc(sizeof *this), this, sizeof *this));
        bool is_captured = false;
        ASCENDSIM_FORWARD("service.capture", "-", address_of(kept), returned(is_captured));
        if (is_captured) return ACL_SUCCESS;
        free(kept);
        return run();
    }
};

// Of the kernel that is being given its arguments one by one.
inline auto next_parameter() {
    struct {
        size_t size;
        bool is_struct;
    } next = {};
    ASCENDSIM_FORWARD("service.next_parameter", "", returned(next.size), returned(next.is_struct));
    return next;
}

}  // namespace ascendsim

inline aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count,
                                 aclrtMemcpyKind, aclrtStream) {
    return src ? ascendsim::Transfer{dst, destMax, src, 0, count}.submit()
               : ACL_ERROR_INVALID_PARAM;
}
inline aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count,
                                 aclrtStream) {
    return ascendsim::Transfer{devPtr, maxCount, nullptr, value, count}.submit();
}
