// What the vendor's compiler predefines. Every source gets it, before its first line.
#pragma once

#include <stddef.h>
#include <stdint.h>

// These stay in the preprocessed text, where the front end reads them before it drops them.
// An operator's host code goes straight to the compiler.
#ifdef ASCENDSIM_OPERATOR_HOST
#define ASCENDSIM_KEPT(word)
#else
#define ASCENDSIM_KEPT(word) word
#endif
#define __global__ ASCENDSIM_KEPT(__global__)
#define __aicore__ ASCENDSIM_KEPT(__aicore__)
#define __host__ ASCENDSIM_KEPT(__host__)
#define __vector__ ASCENDSIM_KEPT(__vector__)
#define __cube__ ASCENDSIM_KEPT(__cube__)
#define __kfc_workspace__ ASCENDSIM_KEPT(__kfc_workspace__)
#define __gm__ ASCENDSIM_KEPT(__gm__)
#define __ubuf__ ASCENDSIM_KEPT(__ubuf__)
#define __cbuf__ ASCENDSIM_KEPT(__cbuf__)
#define __ca__ ASCENDSIM_KEPT(__ca__)
#define __cb__ ASCENDSIM_KEPT(__cb__)
#define __cc__ ASCENDSIM_KEPT(__cc__)
#define __fbuf__ ASCENDSIM_KEPT(__fbuf__)
#define __biasbuf__ ASCENDSIM_KEPT(__biasbuf__)

#define __host_aicore__ __host__ __aicore__
#define __forceinline__ inline
#define __noinline__
#define __no_return__ __attribute__((noreturn))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __copyval__
#define __no_specialization__
#define __schedmode__(mode)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __check_sync_alias__
#define __sync_alias__
#define __sync_noalias__
#define __sync_in__
#define __sync_out__
// Each core is a process, so every global is already its own.
#define __BLOCK_LOCAL__
#define __WORKGROUP_LOCAL__

// The host's pass has no `__NPU_ARCH__`, so it may meet functions that are meant for later chips.
#ifdef __NPU_HOST__
#define __simd_vf__ __aicore__
#define __simd_callee__ __aicore__
#define __simt_vf__ __aicore__
#endif

#define GM_ADDR __gm__ uint8_t*

using half = _Float16;
using bfloat16_t = __bf16;
using float16_t = half;
using float32_t = float;

enum pipe_t {
    PIPE_S = 0,
    PIPE_V = 1,
    PIPE_M = 2,
    PIPE_MTE1 = 3,
    PIPE_MTE2 = 4,
    PIPE_MTE3 = 5,
    PIPE_ALL = 6,
    PIPE_FIX = 10,
};

enum event_t : int {
    EVENT_ID0,
    EVENT_ID1,
    EVENT_ID2,
    EVENT_ID3,
    EVENT_ID4,
    EVENT_ID5,
    EVENT_ID6,
    EVENT_ID7,
};

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE,
    KERNEL_TYPE_MAX,
};

#include "ascendsim/wire.h"
#include "ascendsim/entry.h"
#include "ascendsim/local_pointers.h"
