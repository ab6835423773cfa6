// The host's side of the high-level library: tilers, and the sizes of temporary space.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iostream>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "ascendsim/host_shape.h"
#include "ascendsim/matmul/tilers.h"
#include "ascendsim/operators/graph_types.h"
#include "ascendsim/operators/tiling_classes.h"
#include "generated/host.h"
