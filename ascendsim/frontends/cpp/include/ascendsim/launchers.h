// `ACLRT_LAUNCH_KERNEL`, which launches a kernel by its name.
#pragma once

#include "acl/acl.h"

namespace ascendsim {

template <class T>
aclError add_argument(const T& value) {
    const char* call = "ACLRT_LAUNCH_KERNEL";
    if constexpr (__is_pointer(T) || __is_same(T, decltype(nullptr))) {
        // A struct that the kernel takes by value is given here by its address.
        const void* address = value;
        if (auto next = next_parameter(); next.is_struct && address) {
            return ASCENDSIM_ACL("add_argument", call, (Bytes{address, next.size}));
        }
        return ASCENDSIM_ACL("add_argument", call, reinterpret_cast<uint64_t>(address));
    } else if constexpr (__is_class(T)) {
        return ASCENDSIM_ACL("add_argument", call, (Bytes{&value, sizeof value}));
    } else {
        return ASCENDSIM_ACL("add_argument", call, value);
    }
}

template <class... Arguments>
uint32_t launch_by_name(const char* name, uint32_t blocks, const Arguments&... arguments) {
    aclError status = ASCENDSIM_ACL("choose", "ACLRT_LAUNCH_KERNEL", name);
    ((status = status ? status : add_argument(arguments)), ...);
    return status ? status : ASCENDSIM_ACL("launch", "ACLRT_LAUNCH_KERNEL", blocks);
}

}  // namespace ascendsim

#define ACLRT_LAUNCH_KERNEL(name) aclrtlaunch_##name

#define ASCENDSIM_LAUNCHER(name)                                                        \
    template <class... Arguments>                                                       \
    uint32_t aclrtlaunch_##name(uint32_t blocks, aclrtStream, Arguments... arguments) { \
        return ::ascendsim::launch_by_name(#name, blocks, arguments...);                \
    }
