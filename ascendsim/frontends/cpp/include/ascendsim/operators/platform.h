// Namespace `fe`: the older way to ask about the chip. It answers as `PlatformAscendC` does.
#pragma once

#include <cstdint>
#include <string>

namespace fe {

enum class LocalMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

class PlatFormInfos {
public:
    uint32_t GetCoreNum() const;
    uint32_t GetCoreNumByType(const std::string& type) const;
    void GetLocalMemSize(LocalMemType memory, uint64_t& size) const;
};

}  // namespace fe

namespace ascendsim {

inline fe::PlatFormInfos platform;

}  // namespace ascendsim
