// Small operators that use the rarer parts of a definition, and that fail on request.
#include <stdexcept>

#include "log/log.h"
#include "op_host/infershape_broadcast_util.h"
#include "op_host/tiling_base_class.h"
#include "register/op_def_registry.h"
#include "util/const_util.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF(uint8_t, flag);
END_TILING_DATA_DEF;

BEGIN_TILING_DATA_DEF(EchoTiling)
TILING_DATA_FIELD_DEF(uint8_t, members);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
TILING_DATA_FIELD_DEF(int16_t, letter);
TILING_DATA_FIELD_DEF_ARR(int64_t, 3, sizes);
TILING_DATA_FIELD_DEF(int32_t, count);
TILING_DATA_FIELD_DEF(float, weight);
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(Echo, EchoTiling)

// Copies what it is shown into the tiling.
class EchoSteps : public Ops::Base::TilingBaseClass {
public:
    using TilingBaseClass::TilingBaseClass;

private:
    ge::graphStatus GetShapeAttrsInfo() override {
        const gert::RuntimeAttrs* attributes = context_->GetAttrs();
        tiling_.SetDataPtr(context_->GetRawTilingData()->GetData());
        tiling_.set_members(context_->GetIrInputInstanceInfo(0)->GetInstanceNum());
        tiling_.inner.set_flag(*attributes->GetBool(0));
        tiling_.set_letter(attributes->GetStr(1)[1]);
        tiling_.set_weight(attributes->GetListFloat(2)->GetData()[1]);
        const gert::ContinuousVector* row = attributes->GetListListInt(3)->Get(1);
        tiling_.get_sizes()[2] = static_cast<const int64_t*>(row->GetData())[row->GetSize() - 1];
        tiling_.get_sizes()[0] = context_->GetDynamicInputShape(0, 1)->GetStorageShape()[0];
        tiling_.set_count(*context_->GetRequiredInputTensor(2)->GetData<int32_t>());
        return context_->GetOptionalInputShape(1) ? ge::GRAPH_FAILED : ge::GRAPH_SUCCESS;
    }
    ge::graphStatus GetPlatformInfo() override { return context_->SetBlockDim(1); }
    bool IsCapable() override { return true; }
    ge::graphStatus DoOpTiling() override { return ge::GRAPH_SUCCESS; }
    ge::graphStatus DoLibApiTiling() override { return ge::GRAPH_SUCCESS; }
    ge::graphStatus GetWorkspaceSize() override {
        context_->GetWorkspaceSizes(1)[0] = Ops::Base::GetWorkspaceSize(context_) + 64;
        return ge::GRAPH_SUCCESS;
    }
    ge::graphStatus PostTiling() override {
        context_->GetRawTilingData()->SetDataSize(tiling_.GetDataSize());
        return ge::GRAPH_SUCCESS;
    }
    uint64_t GetTilingKey() const override { return *context_->GetAttrs()->GetInt(4); }

    EchoTiling tiling_;
};

IMPL_OP_OPTILING(Echo).Tiling([](gert::TilingContext* context) {
    return EchoSteps(context).DoTiling();
});

IMPL_OP_OPTILING(UntiledCustom).Tiling([](gert::TilingContext*) { return ge::GRAPH_SUCCESS; });

static ge::graphStatus Misbehave(gert::TilingContext* context) {
    std::string how = context->GetAttrs()->GetStr(0);
    if (how == "silence") return ge::GRAPH_FAILED;
    if (how == "throw") throw std::runtime_error("out of ideas");
    if (how == "exit") exit(3);
    if (how == "values") return *context->GetInputTensor(0)->GetData<int32_t>();
    if (how == "variable array") {
        int blocks[how.size()] = {};
        std::size_t more[how.size()]{0};
        context->GetRawTilingData()->SetDataSize(4);
        return context->SetBlockDim(sizeof blocks / sizeof(int) + blocks[13] + more[13]);
    }
    if (how == "type") {
        OP_LOGE_FOR_INVALID_DTYPE("Faulty", "x", Ops::Base::ToString(ge::DT_INT32), "DT_BF16");
        return ge::GRAPH_FAILED;
    }
    if (how == "vector cores" || how == "cube cores") {
        context->SetTilingKey(how == "cube cores");
        context->GetRawTilingData()->SetDataSize(4);
        return context->SetBlockDim(context->GetPlatformInfo()->GetCoreNum());
    }
    return context->SetBlockDim(how != "no blocks");
}

}  // namespace optiling

namespace ops {

struct Echo : OpDef {
    explicit Echo(const char* name) : OpDef(name) {
        Input("parts").ParamType(DYNAMIC).DataType({ge::DT_COMPLEX64});
        Input("absent").ParamType(OPTIONAL).DataType({ge::DT_FLOAT});
        Input("count").DataTypeList({ge::DT_INT32, ge::DT_INT64}).ValueDepend(REQUIRED);
        Input("total").DataType({ge::DT_FLOAT});
        Output("total").Follow("total");
        Output("seen")
            .DataType({ge::DT_INT32})
            .InitValue({ScalarType::INT32, -7})
            .OutputShapeDependOnCompute();
        Attr("flag").AttrType(REQUIRED).Bool();
        Attr("word").AttrType(OPTIONAL).String("ab");
        Attr("weights").AttrType(OPTIONAL).ListFloat({0.5f, 0.25f});
        Attr("rows").AttrType(OPTIONAL).ListListInt({{1}, {2, 3}});
        Attr("key").AttrType(OPTIONAL).Int(1);
        OpAICoreConfig config;
        AICore().AddConfig("ascend910b", config.ExtendCfgInfo("opInterface.value", "say_again"));
    }
};
OP_ADD(Echo);

struct Faulty : OpDef {
    explicit Faulty(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_INT32, ge::DT_FLOAT, ge::DT_FLOAT});
        Input("y").DataTypeList({ge::DT_INT32});
        Output("z").DataType({ge::DT_INT32, ge::DT_INT8, ge::DT_INT16});
        Attr("how").String();
        SetInferShape(Ops::Base::InferShape4Broadcast);
        AICore().SetTiling(optiling::Misbehave).AddConfig("ascend910b");
    }
};
OP_ADD(Faulty);

struct Elsewhere : OpDef {
    explicit Elsewhere(const char* name) : OpDef(name) { AICore().AddConfig("ascend310p"); }
};
OP_ADD(Elsewhere);

struct Untiled : OpDef {
    explicit Untiled(const char* name) : OpDef(name) { AICore().AddConfig("ascend910b"); }
};
OP_ADD(Untiled);

}  // namespace ops
