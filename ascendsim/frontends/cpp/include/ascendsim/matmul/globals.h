// Makes CubeFormat, MatmulConfig and the like global. Other kernels may use those names themselves.
#pragma once

#include "generated/enums.h"

using namespace ascendsim::matmul_globals;
