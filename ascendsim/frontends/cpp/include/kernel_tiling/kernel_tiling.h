// The library's tiling structs, TCubeTiling among them.
#pragma once

#include "ascendsim/intrinsics.h"
