// REGIST_MATMUL_OBJ, and what `Matmul` stands for.
#pragma once

#include "ascendsim/matmul/objects.h"

namespace ascendsim {

// As long as it lives, a vector core is a client of the server.
template <bool has_server>
class Registration {
public:
    template <class... Operands>
    Registration(AscendC::TPipe* pipe, const void* workspace, const Operands&... operands) {
        ascendsim_uses_aic();
        if constexpr (has_server) {
            ascendsim_uses_aiv();
            ascendsim_uses_sync();
        }
        goes_on = call_with_callbacks("_matmul.registration.register", *pipe,
                                      pointer("GM", workspace), in_python(operands)...);
    }
    ~Registration() {
        if constexpr (has_server) ASCENDSIM_FORWARD("ascendc._matmul.registration.unregister", "");
    }

    bool goes_on;

private:
    static Object in_python(const Object& object) { return object; }
    static Object in_python(const void* tiling) {
        return GivenTiling(static_cast<const TCubeTiling*>(tiling));
    }
};

template <class First, class... Rest>
First first_of(const First&, const Rest&...);

}  // namespace ascendsim

#define REGIST_MATMUL_OBJ(tpipe, workspace, ...)                                            \
    ASCENDSIM_REGISTER(ASCENDSIM_JOIN(ascendsim_registration_, __LINE__), tpipe, workspace, \
                       __VA_ARGS__)
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
#define ASCENDSIM_JOIN(first, second) ASCENDSIM_JOINED(first, second)
#define ASCENDSIM_JOINED(first, second) first##second
#define ASCENDSIM_REGISTER(name, tpipe, workspace, ...)                                       \
    ::ascendsim::Registration<decltype(::ascendsim::first_of(__VA_ARGS__))::has_server> name( \
        tpipe, workspace, __VA_ARGS__);                                                       \
    if (!name.goes_on) return

namespace AscendC {

// Older kernels clear the queues themselves. Here they start empty.
inline void clearWorkspace(const void*) {}

ASCENDSIM_MATMUL_TEMPLATE
#ifdef ASCENDC_CUBE_ONLY
using Matmul = MatmulImpl<ASCENDSIM_MATMUL_ARGUMENTS>;
#else
using Matmul = MatmulClient<ASCENDSIM_MATMUL_ARGUMENTS>;
#endif

}  // namespace AscendC
