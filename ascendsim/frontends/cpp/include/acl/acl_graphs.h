// Capturing asynchronous work into a graph, and running it again.
#pragma once

#include "acl/acl_rt.h"

using aclmdlRI = void*;

enum aclmdlRICaptureMode {
    ACL_MODEL_RI_CAPTURE_MODE_GLOBAL,
    ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL,
    ACL_MODEL_RI_CAPTURE_MODE_RELAXED,
};

inline aclError aclmdlRICaptureBegin(aclrtStream, aclmdlRICaptureMode) {
    ASCENDSIM_FORWARD("service.begin_capture", "");
    return ACL_SUCCESS;
}

inline aclError aclmdlRICaptureEnd(aclrtStream, aclmdlRI* modelRI) {
    uint64_t number = 0;
    ASCENDSIM_FORWARD("service.end_capture", "", returned(number));
    return ascendsim::answer(modelRI, reinterpret_cast<void*>(number));
}

inline aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream) {
    aclError status = ACL_SUCCESS;
    bool exists = true;
    for (size_t index = 0; exists && !status; ++index) {
        uint64_t step = 0;
        ASCENDSIM_FORWARD("service.run_step", "*", ascendsim::address_of(modelRI), index,
                          returned(exists), returned(step));
        if (step) status = reinterpret_cast<ascendsim::Transfer*>(step)->run();
    }
    return status;
}

inline aclError aclmdlRIExecute(aclmdlRI modelRI, int32_t) {
    return aclmdlRIExecuteAsync(modelRI, nullptr);
}
inline aclError aclmdlRIDestroy(aclmdlRI) { return ACL_SUCCESS; }
// The vendor's dumps of a graph are not written.
inline aclError aclmdlRIDebugPrint(aclmdlRI) { return ACL_SUCCESS; }
inline aclError aclmdlRIDebugJsonPrint(aclmdlRI, const char*, uint32_t) { return ACL_SUCCESS; }
