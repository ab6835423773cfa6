// For programs, which use the library's tiling structs. An operator project gets a fuller one.
#pragma once

#include "kernel_tiling/kernel_tiling.h"
