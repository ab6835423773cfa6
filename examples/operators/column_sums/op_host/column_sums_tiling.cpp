#include "../op_kernel/column_sums_tiling.h"

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "util/math_util.h"
#include "util/platform_util.h"

namespace optiling {

constexpr int64_t kRowsInUb = 3, kElementBytes = 4;

struct ChipSizes {
    int64_t cores;
    int64_t ubBytes;
};

static ge::graphStatus ReadChip(gert::TilingParseContext* context) {
    ChipSizes* chip = context->GetCompiledInfo<ChipSizes>();
    chip->cores = Ops::Base::GetAivCoreNum(context);
    chip->ubBytes = Ops::Base::GetUbSize(context);
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus Tile(gert::TilingContext* context) {
    const ChipSizes* chip = context->GetCompileInfo<ChipSizes>();
    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    const gert::Tensor* weights = context->GetOptionalInputTensor(1);
    int64_t rows = x[0], columns = x[1], widest = chip->ubBytes / kRowsInUb / kElementBytes;
    OP_CHECK_IF(columns > widest,
                OP_LOGE(context, "x has %ld columns, but UB has room for %ld", columns, widest),
                return ge::GRAPH_FAILED);
    OP_CHECK_IF(weights && weights->GetShapeSize() != rows,
                OP_LOGE(context, "each of the %ld rows needs one weight", rows),
                return ge::GRAPH_FAILED);

    int64_t rowsPerCore = Ops::Base::CeilDiv(rows, chip->cores);
    ColumnSumsTiling* tiling = context->GetTilingData<ColumnSumsTiling>();
    tiling->rows = rows;
    tiling->columns = columns;
    tiling->rowsPerCore = rowsPerCore;
    context->SetBlockDim(Ops::Base::CeilDiv(rows, rowsPerCore));
    context->SetNeedAtomic(true);
    uint64_t type = context->GetInputDesc(0)->GetDataType();
    context->SetTilingKey(GET_TPL_TILING_KEY(type, weights != nullptr));
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(ColumnSums).Tiling(Tile).TilingParse<ChipSizes>(ReadChip);

}  // namespace optiling
