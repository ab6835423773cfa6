// z = x + alpha * y. Definition, shape inference and tiling share a file, as msopgen lays them out.
#include "log/log.h"
#include "register/op_def_registry.h"
#include "scaled_add_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr uint64_t kTileBytes = 16 * 1024;

static uint64_t CeilDiv(uint64_t value, uint64_t divisor) {
    return (value + divisor - 1) / divisor;
}

static ge::graphStatus Tile(gert::TilingContext* context) {
    const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
    const gert::Shape& y = context->GetInputShape(1)->GetStorageShape();
    if (x != y || x.GetShapeSize() == 0) {
        OP_LOGE(context, "x and y need one shape, with elements in it; got %s and %s",
                Ops::Base::ToString(x).c_str(), Ops::Base::ToString(y).c_str());
        return ge::GRAPH_FAILED;
    }
    platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
    uint64_t total = x.GetShapeSize();
    uint64_t tile = kTileBytes / ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
    uint64_t perCore = CeilDiv(CeilDiv(total, tile), platform.GetCoreNumAiv()) * tile;
    float alpha = *context->GetAttrs()->GetFloat(0);

    ScaledAddTiling tiling;
    tiling.set_total(total);
    tiling.set_perCore(perCore);
    tiling.set_tile(tile);
    tiling.set_alpha(alpha);
    gert::TilingData* data = context->GetRawTilingData();
    tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
    data->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim(CeilDiv(total, perCore));
    context->SetTilingKey(alpha == 1.0f ? 1 : 2);  // key 1 skips the multiplication
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

class ScaledAdd : public OpDef {
public:
    explicit ScaledAdd(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Input("y").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Output("z").DataType({ge::DT_FLOAT16, ge::DT_FLOAT}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Attr("alpha").AttrType(OPTIONAL).Float(1.0f);
        SetInferShape(InferShape);
        AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};

OP_ADD(ScaledAdd);

}  // namespace ops
