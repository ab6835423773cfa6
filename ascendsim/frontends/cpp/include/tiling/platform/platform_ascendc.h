// What host code may ask about the chip on which launches run.
#pragma once

#include <cstdint>

#include "ascendsim/intrinsics.h"

namespace fe {
class PlatFormInfos;
}

namespace platform_ascendc {

class PlatformAscendC : public ascendsim::Object {
public:
    explicit PlatformAscendC(const fe::PlatFormInfos*) {
        ASCENDSIM_FORWARD("ascendc.PlatformAscendC", "", returned(*this));
    }
#include "generated/methods/PlatformAscendC.h"
};

class PlatformAscendCManager {
public:
    // A program names its chip only where no device can tell it, so the simulated one answers.
    static PlatformAscendC* GetInstance(const char* /* customSocVersion */ = nullptr) {
        static PlatformAscendC platform(nullptr);
        return &platform;
    }
};

}  // namespace platform_ascendc
