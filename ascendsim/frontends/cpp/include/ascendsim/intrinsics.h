// The raw intrinsics, which a kernel has without including anything.
#pragma once

#include "ascendsim/elements.h"
#include "ascendsim/narrowing.h"
#include "ascendsim/tiling_accessors.h"
#include "generated/enums.h"
#include "generated/structs.h"
#include "generated/cce.h"
#include "ascendsim/scalar_math.h"
