#include "log/log.h"
#include "register/op_impl_registry.h"

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    const gert::Shape* x = context->GetInputShape(0);
    OP_CHECK_IF(x->GetDimNum() != 2, OP_LOGE(context, "x has %zu axes, not 2", x->GetDimNum()),
                return ge::GRAPH_FAILED);
    *context->GetOutputShape(0) = {x->GetDim(1)};
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(ColumnSums).InferShape(InferShape);

}  // namespace ops
