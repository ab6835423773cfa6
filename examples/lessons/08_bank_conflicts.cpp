// Lesson 8. Bank conflicts. Read and run: python 08_bank_conflicts.py --cpp
#include "kernel_operator.h"

constexpr int REPEATS = 64;

// Add two tiles that start `distance` bytes apart. We only want the time, so nothing loads.
__global__ __vector__ void add(uint64_t distance) {
    auto left = (__ubuf__ half*)0, right = (__ubuf__ half*)distance;
    auto total = (__ubuf__ half*)0x20000;
    vadd(total, left, right, REPEATS, 1, 1, 1, 8, 8, 8);
}

// Walk down the columns of a matrix of 8 rows, which start `pitch` blocks apart.
__global__ __vector__ void read_columns(uint16_t pitch) {
    auto matrix = (__ubuf__ half*)0, columns = (__ubuf__ half*)0x20000;
    vadds(columns, matrix, half(0), REPEATS, 1, pitch, 8, 1);
}
