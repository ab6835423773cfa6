// Compiling kernels at run time, and launching them by handle. `cpp/acl/compiler.py` serves it.
#pragma once

#include "acl/acl_rt.h"

using aclrtcProg = void*;
using aclrtBinHandle = void*;
using aclrtFuncHandle = void*;

constexpr uint32_t ACL_RT_BINARY_MAGIC_ELF_AICORE = 0x43554245;
constexpr uint32_t ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE = 0x41415246;
constexpr uint32_t ACL_RT_BINARY_MAGIC_ELF_CUBE_CORE = 0x41494343;

enum aclrtBinaryLoadOptionType {
    ACL_RT_BINARY_LOAD_OPT_LAZY_LOAD = 1,
    ACL_RT_BINARY_LOAD_OPT_MAGIC = 2,
    ACL_RT_BINARY_LOAD_OPT_LAZY_MAGIC = 2,
};

struct aclrtBinaryLoadOption {
    aclrtBinaryLoadOptionType type;
    union {
        uint32_t isLazyLoad, magic, rsv[4];
    } value;
};

struct aclrtBinaryLoadOptions {
    aclrtBinaryLoadOption* options;
    size_t numOpt;
};

inline aclError aclrtcCreateProg(aclrtcProg* prog, const char* src, const char* name,
                                 int numHeaders, const char** headers, const char** includeNames) {
    if (!src || numHeaders < 0) return ACL_ERROR_INVALID_PARAM;
    uint64_t number = 0;
    ASCENDSIM_FORWARD("service.create_program", "*", src, name, list(headers, numHeaders),
                      list(includeNames, numHeaders), returned(number));
    return ascendsim::answer(prog, reinterpret_cast<void*>(number));
}

inline aclError aclrtcAddNameExpr(aclrtcProg prog, const char* nameExpression) {
    ASCENDSIM_FORWARD("service.add_expression", "*", ascendsim::address_of(prog), nameExpression);
    return ACL_SUCCESS;
}

inline aclError aclrtcCompileProg(aclrtcProg prog, int numOptions, const char** options) {
    aclError status = ACL_SUCCESS;
    ASCENDSIM_FORWARD("service.compile_program", "*", ascendsim::address_of(prog),
                      list(options, numOptions), returned(status));
    return status;
}

// A kernel is found by the very expression that asked for it.
inline aclError aclrtcGetLoweredName(aclrtcProg, const char* nameExpression, const char** lowered) {
    return ascendsim::answer(lowered, strdup(nameExpression));
}

inline aclError aclrtcGetCompileLogSize(aclrtcProg prog, size_t* size) {
    ASCENDSIM_FORWARD("service.log_size", "*", ascendsim::address_of(prog), returned(*size));
    return ACL_SUCCESS;
}

inline aclError aclrtcGetCompileLog(aclrtcProg prog, char* log) {
    ascendsim::Bytes text{log, 0};
    aclrtcGetCompileLogSize(prog, &text.size);
    ASCENDSIM_FORWARD("service.log", "*", ascendsim::address_of(prog), returned(text));
    return ACL_SUCCESS;
}

inline aclError aclrtcGetBinDataSize(aclrtcProg prog, size_t* size) {
    return ascendsim::answer(size, sizeof prog);
}

inline aclError aclrtcGetBinData(aclrtcProg prog, char* binData) {
    memcpy(binData, &prog, sizeof prog);
    return ACL_SUCCESS;
}

inline aclError aclrtcDestroyProg(aclrtcProg* prog) { return ascendsim::answer(prog, nullptr); }

inline aclError aclrtBinaryLoadFromData(const void* data, size_t length,
                                        const aclrtBinaryLoadOptions*, aclrtBinHandle* binHandle) {
    if (length != sizeof *binHandle) return ACL_ERROR_INVALID_PARAM;
    memcpy(binHandle, data, length);
    return ACL_SUCCESS;
}

inline aclError aclrtBinaryUnLoad(aclrtBinHandle) { return ACL_SUCCESS; }

inline aclError aclrtBinaryGetFunction(aclrtBinHandle binHandle, const char* kernelName,
                                       aclrtFuncHandle* funcHandle) {
    uint64_t number = 0;
    ASCENDSIM_FORWARD("service.find_function", "*", ascendsim::address_of(binHandle), kernelName,
                      returned(number));
    if (!number) return ACL_ERROR_INVALID_PARAM;
    return ascendsim::answer(funcHandle, reinterpret_cast<void*>(number));
}

inline aclError aclrtLaunchKernelWithArgsArray(aclrtFuncHandle func, uint32_t numBlocks,
                                               aclrtStream, const void*, void** args) {
    const char* call = "aclrtLaunchKernelWithArgsArray";
    aclError status = ASCENDSIM_ACL("choose_function", call, ascendsim::address_of(func));
    for (size_t size; !status && (size = ascendsim::next_parameter().size); ++args) {
        status = ASCENDSIM_ACL("add_argument", call, (ascendsim::Bytes{*args, size}));
    }
    return status ? status : ASCENDSIM_ACL("launch", call, numBlocks);
}
