// sums[j] is the sum over i of weights[i] * x[i, j]. Without weights, each is 1.
#include "register/op_def_registry.h"

namespace ops {

class ColumnSums : public OpDef {
public:
    explicit ColumnSums(const char* name) : OpDef(name) {
        const std::vector<ge::DataType> types{ge::DT_FLOAT, ge::DT_INT32};
        Input("x").ParamType(REQUIRED).DataType(types).FormatList({ge::FORMAT_ND});
        Input("weights").ParamType(OPTIONAL).DataType(types).FormatList({ge::FORMAT_ND});
        Output("sums").DataType(types).FormatList({ge::FORMAT_ND}).InitValue(0);

        OpAICoreConfig config;
        config.DynamicShapeSupportFlag(true).ExtendCfgInfo("opFile.value", "column_sums");
        AICore().AddConfig("ascend910b", config);
    }
};

OP_ADD(ColumnSums);

}  // namespace ops
