// All that an operator's host code gets from register/*.h and exe_graph/runtime/*.h.
#pragma once

// Projects rely on the toolkit's headers to bring these in.
#include <array>
#include <cmath>
#include <functional>
#include <iostream>
#include <limits>
#include <map>
#include <memory>
#include <set>
#include <sstream>
#include <unordered_map>
#include <unordered_set>

#include "ascendsim/operators/definition.h"
#include "ascendsim/operators/tiling_classes.h"

#define OPBASE_API

// They are written for GCC, which lets these pass.
#pragma clang diagnostic ignored "-Wc++11-narrowing"
#pragma clang diagnostic ignored "-Wreserved-user-defined-literal"
#pragma clang diagnostic ignored "-Wformat-security"
