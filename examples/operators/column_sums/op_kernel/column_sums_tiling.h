// Host code and kernel both include this.
#pragma once

#include <cstdint>

#include "ascendc/host_api/tiling/template_argument.h"

struct ColumnSumsTiling {
    uint32_t rows;
    uint32_t columns;
    uint32_t rowsPerCore;
};

// The tiling key is packed from the kernel's template arguments.
ASCENDC_TPL_ARGS_DECL(ColumnSums, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_INT32),
                      ASCENDC_TPL_BOOL_DECL(weighted, 0, 1));

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_INT32),
                                     ASCENDC_TPL_BOOL_SEL(weighted, 0, 1)));
