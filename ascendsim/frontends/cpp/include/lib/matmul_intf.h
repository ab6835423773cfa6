// The Matmul library.
#pragma once

#include "kernel_operator.h"
#include "ascendsim/matmul/constant_tiling.h"
#include "ascendsim/matmul/registration.h"
