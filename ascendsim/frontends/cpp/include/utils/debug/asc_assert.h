#pragma once

#include "ascendsim/debugging.h"
