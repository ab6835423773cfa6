// TPipe and what it allocates. Each is a handle to the Python object of the same name.
#pragma once

#include "ascendsim/tensors.h"
#include "ascendsim/tuple.h"

namespace AscendC {

using TEventID = int8_t;

struct TQueConfig {
    bool nd2nz = false;
    bool nz2nd = false;
    bool scmBlockGroup = false;
    uint32_t bufferLen = 0;
    uint32_t bufferNumber = 0;
    uint32_t consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false;
    bool enableLoopQueue = false;
};

constexpr TQueConfig GetTQueConfig(bool nd2nz, bool nz2nd, bool scmBlockGroup, uint32_t bufferLen,
                                   uint32_t bufferNumber, uint32_t consumerSize, const TPosition[],
                                   bool enableStaticEvtId, bool enableLoopQueue = false) {
    return {nd2nz,        nz2nd, scmBlockGroup,     bufferLen,      bufferNumber,
            consumerSize, {},    enableStaticEvtId, enableLoopQueue};
}

constexpr TQueConfig GetTQueConfig(const TQueConfig* config) { return *config; }
constexpr TQueConfig GetTQueConfig(int32_t mask) {
    return {(mask & 1) != 0, (mask & 2) != 0, (mask & 4) != 0};
}

// Where the data of a TQue at `pos` comes from, or goes to.
constexpr TPosition GetBufferLogicPos(TPosition pos, bool isSrc) {
    if (pos == TPosition::VECOUT) return isSrc ? pos : TPosition::GM;
    if (pos == TPosition::CO1) return isSrc ? pos : TPosition::CO2;
    if (!isSrc) return pos;
    if (pos == TPosition::A2) return TPosition::A1;
    if (pos == TPosition::B2) return TPosition::B1;
    return pos == TPosition::C2 ? TPosition::C1 : TPosition::GM;
}

// What `EXTERN_IMPL_BUFPOOL` needs of a queue or a TBuf.
class PlacedBuffers : public ascendsim::Object {
public:
    void InitStartBufHandle(TBufHandle, uint8_t, uint32_t) {}
    template <class Pool>
    void InitBufHandle(Pool* bufPool, uint32_t index, TBufHandle, uint32_t curPoolAddr,
                       uint32_t len) {
        const Object& pool = *bufPool;
        ASCENDSIM_FORWARD("ascendc.TBufPool._place", "*", pool, *this, index, curPoolAddr, len);
    }
};

template <TPosition src, TPosition dst, int32_t depth, auto mask = 0>
class TQueBind : public PlacedBuffers {
public:
    TQueBind() { ASCENDSIM_FORWARD("ascendc.TQueBind", "- - -", src, dst, depth, returned(*this)); }
#include "generated/methods/TQueBind.h"

    // The older forms, by the handle of a buffer.
    TBuffAddr GetBufferAddr(TBufHandle buffer) const {
        return ascendsim::whole_buffer(__builtin_bit_cast(uint64_t, buffer));
    }
    TBufHandle AllocBuffer() const { return AllocTensor<uint8_t>().GetBufferHandle(); }
    bool EnQue(TBufHandle buffer) const {
        return EnQue(LocalTensor<uint8_t>(GetBufferAddr(buffer)));
    }
    TBufHandle DeQue() const { return DeQue<uint8_t>().GetBufferHandle(); }
    void FreeBuffer(TBufHandle buffer) const {
        FreeTensor(LocalTensor<uint8_t>(GetBufferAddr(buffer)));
    }

protected:
    explicit TQueBind(TPosition position) {
        ASCENDSIM_FORWARD("ascendc.TQue", "- -", position, depth, returned(*this));
    }
};

template <TPosition pos, int32_t depth, auto mask = 0>
class TQue
    : public TQueBind<GetBufferLogicPos(pos, true), GetBufferLogicPos(pos, false), depth, mask> {
public:
    TQue() : TQue::TQueBind(pos) {}
};

template <TPosition pos, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<pos, TPosition::TSCM, depth, mask>;

template <TPosition pos = TPosition::LCM>
class TBuf : public PlacedBuffers {
public:
    TBuf() { ASCENDSIM_FORWARD("ascendc.TBuf", "-", pos, returned(*this)); }
#include "generated/methods/TBuf.h"
};

template <TPosition pos, uint32_t bufIDSize = 4>
class TBufPool : public ascendsim::Object {
public:
    static constexpr TPosition poolPos = pos;

    TBufPool() { ASCENDSIM_FORWARD("ascendc.TBufPool", "- -", pos, bufIDSize, returned(*this)); }
    ~TBufPool() { Reset(); }
#include "generated/methods/TBufPool.h"
};

class TPipe;
inline TPipe* g_tPipePtr = nullptr;

class TPipe : public ascendsim::Object {
public:
    TPipe() { Init(); }
    ~TPipe() { Destroy(); }

    template <int = 0>
    void Init() {
        if (g_tPipePtr == this && handle_) Destroy();  // starting again is not making a second
        ASCENDSIM_FORWARD("ascendc.TPipe", "", returned(*this));
        g_tPipePtr = this;
    }
    template <TPosition pos, class T>
    LocalTensor<T> GetAbsAddr(int32_t offset, int32_t size) const {
        return LocalTensor<T>(pos, offset, size);
    }
    template <TPosition pos>
    TBuffAddr GetAbsAddr(int32_t offset, int32_t len) const {
        return GetAbsAddr<pos, uint8_t>(offset, len).address_;
    }
    // Each place is the address and the length of one buffer.
    template <class Address, class Length, class... Places>
    bool InitBuffer(const Object& que, const Std::tuple<Address, Length>& first,
                    const Places&... rest) {
        uint32_t index = 0;
        auto place = [&](const auto& at) {
            ASCENDSIM_FORWARD("ascendc.TPipe._place", "*", *this, que, index++, Std::get<0>(at),
                              Std::get<1>(at));
        };
        place(first), (place(rest), ...);
        return true;
    }
#include "generated/methods/TPipe.h"
};

template <pipe_t src, pipe_t dst>
class TQueSync : public ascendsim::Object {
public:
    TQueSync() { ASCENDSIM_FORWARD("ascendc.TQueSync", "- -", src, dst, returned(*this)); }
#include "generated/methods/TQueSync.h"
};

}  // namespace AscendC

// Makes a class of the kernel's own a pool, which then places each buffer itself.
#define EXTERN_IMPL_BUFPOOL(Pool, position, count)                             \
public:                                                                        \
    static constexpr AscendC::TPosition poolPos = position;                    \
    static constexpr int bufIDSize = count;                                    \
    operator const ascendsim::Object&() const { return ascendsim_pool_; }      \
    void Init() { ascendsim_buffers_ = 0; }                                    \
    void Reset() { ascendsim_pool_.Reset(), Init(); }                          \
    AscendC::TBufHandle GetBufHandle(uint8_t) { return nullptr; }              \
    uint32_t GetCurAddr() { return ascendsim_pool_.GetCurAddr(); }             \
    void SetCurAddr(uint32_t address) { ascendsim_pool_.SetCurAddr(address); } \
    uint8_t GetCurBufSize() { return ascendsim_buffers_; }                     \
    void SetCurBufSize(uint8_t buffers) { ascendsim_buffers_ = buffers; }      \
                                                                               \
private:                                                                       \
    AscendC::TBufPool<position, count> ascendsim_pool_;                        \
    uint8_t ascendsim_buffers_ = 0

template <int = 0>
AscendC::TPipe* GetTPipePtr() {
    // Python knows what to say if there is none.
    if (!AscendC::g_tPipePtr) ASCENDSIM_FORWARD("ascendc.GetTPipePtr", "");
    return AscendC::g_tPipePtr;
}

namespace AscendC {
using ::GetTPipePtr;
}
