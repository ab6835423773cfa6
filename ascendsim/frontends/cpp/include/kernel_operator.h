// Ascend C for Atlas A2, as ascendsim offers it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "ascendsim/intrinsics.h"
#include "ascendsim/constants.h"
#include "ascendsim/helpers.h"
#include "ascendsim/tensors.h"
#include "ascendsim/queues.h"
#include "ascendsim/tensor_lists.h"
#include "ascendsim/debugging.h"
#include "ascendsim/tiling_data.h"
#include "ascendsim/std.h"
#include "ascendsim/layout.h"
#include "ascendsim/reduce_patterns.h"
#include "ascendsim/softmax.h"
#include "generated/ascendc.h"
#include "ascendsim/basic_classes.h"
#include "ascendsim/tensor_operators.h"
#include "ascendsim/unofficial.h"

using AscendC::GetSysWorkSpacePtr;
