// The host program of an operator project. Python starts it once for each question:
//
//     host describe REPLY
//     host infer_types|infer_shapes|tile REPLY REQUEST
//
// The request is 64-bit numbers and counted bytes, which `requests.py` writes. The reply is JSON.
#include <unistd.h>

#include <cstdio>
#include <fstream>

#include "ascendsim/operators/host.h"

namespace ascendsim {
namespace {

constexpr unsigned kPatienceSeconds = 60;

// Projects register themselves before `main`, in no fixed order, so this is made on first use.
struct Project {
    std::vector<std::pair<const char*, const ops::OpDef* (*)()>> operators;
    std::map<std::string, HostFunctions> functions;
};

Project& TheProject() {
    static Project& project = *new Project;
    return project;
}

Json Describe() {
    Project& project = TheProject();
    Json operators = Json::List(), functions = Json::Object();
    for (auto [file, define] : project.operators)
        operators.Append(define()->Describe().Set("file", file));
    for (auto& [type, each] : project.functions) {
        functions.Set(type.c_str(), Json::Object()
                                        .Set("infer_shapes", each.infer_shape != nullptr)
                                        .Set("infer_types", each.infer_type != nullptr)
                                        .Set("tile", each.tiling != nullptr)
                                        .Set("value_inputs", each.value_inputs)
                                        .Set("computed_outputs", each.computed_outputs));
    }
    Json tiling_fields = Json::List(), tiling_classes = Json::Object();
    for (auto [owner, type, name, count, is_struct] : TheTilings().fields)
        tiling_fields.Append(std::vector<Json>{owner, type, name, count, is_struct});
    for (auto [user, name] : TheTilings().users) tiling_classes.Set(user, name);
    return Json::Object()
        .Set("operators", operators)
        .Set("functions", functions)
        .Set("tiling_fields", tiling_fields)
        .Set("tiling_classes", tiling_classes);
}

class Request {
public:
    explicit Request(const char* path) : file_(path, std::ios::binary) {}

    gert::ComputeNodeInfo Node() {
        gert::ComputeNodeInfo node{Bytes(), Tensors(), Tensors(), {}};
        for (int64_t left = Number(); left; --left) node.attributes.values.push_back(Attribute());
        return node;
    }

private:
    int64_t Number() {
        int64_t number = 0;
        file_.read(reinterpret_cast<char*>(&number), sizeof number);
        return number;
    }

    std::string Bytes() {
        std::string bytes(Number(), '\0');
        file_.read(bytes.data(), bytes.size());
        return bytes;
    }

    gert::Tensor Tensor() {
        gert::Tensor tensor;
        tensor.name = Bytes();
        tensor.type = static_cast<ge::DataType>(Number());
        tensor.format.format = static_cast<ge::Format>(Number());
        gert::Shape shape;
        for (int64_t left = Number(); left; --left) shape.AppendDim(Number());
        tensor.shape = {shape, shape};
        tensor.on_host = Number();
        tensor.values = Bytes();
        return tensor;
    }

    Ports Tensors() {
        Ports ports;
        for (int64_t left = Number(); left; --left) {
            size_t count = Number();
            ports.anchors.push_back({ports.tensors.size(), count});
            while (count--) ports.tensors.push_back(Tensor());
        }
        return ports;
    }

    // Attributes last as long as the program. Their storage is aligned for any type.
    const void* Kept() {
        std::string bytes = Bytes();
        return std::memcpy(new char[bytes.size() + 8](), bytes.data(), bytes.size());
    }

    gert::ContinuousVector List() { return {static_cast<size_t>(Number()), Kept()}; }

    const void* Attribute() {
        int64_t depth = Number();
        if (depth == 0) return Kept();
        if (depth == 1) return new gert::ContinuousVector(List());
        auto* lists = new gert::ContinuousVectorVector;
        for (int64_t left = Number(); left; --left) lists->rows.push_back(List());
        return lists;
    }

    std::ifstream file_;
};

Json InferTypes(gert::ComputeNodeInfo& node, const HostFunctions& functions) {
    gert::InferDataTypeContext context(node);
    if (functions.infer_type(&context) != ge::GRAPH_SUCCESS) return {};
    Json types = Json::List();
    for (const gert::Tensor& output : node.outputs.tensors) types.Append(output.type);
    return types;
}

Json InferShapes(gert::ComputeNodeInfo& node, const HostFunctions& functions) {
    gert::InferShapeContext context(node);
    if (functions.infer_shape(&context) != ge::GRAPH_SUCCESS) return {};
    Json shapes = Json::List();
    for (const gert::Tensor& output : node.outputs.tensors) {
        const gert::Shape& shape = output.GetOriginShape();
        size_t rank = std::min(shape.GetDimNum(), gert::Shape::kMaxDimNum);
        shapes.Append(std::vector<int64_t>(&shape[0], &shape[0] + rank));
    }
    return shapes;
}

std::string Hexadecimal(const gert::TilingData& data) {
    std::string text;
    for (size_t i = 0; i < std::min(data.GetDataSize(), data.GetCapacity()); ++i) {
        uint8_t byte = static_cast<const uint8_t*>(data.GetData())[i];
        text += {"0123456789abcdef"[byte / 16], "0123456789abcdef"[byte % 16]};
    }
    return text;
}

Json Tile(gert::ComputeNodeInfo& node, const HostFunctions& functions) {
    void* compile_info = functions.new_compile_info ? functions.new_compile_info() : nullptr;
    gert::TilingParseContext parsing(node, compile_info);
    if (functions.parse && functions.parse(&parsing) != ge::GRAPH_SUCCESS) return {};
    static TilingChoices chosen;
    gert::TilingContext context(node, compile_info, chosen);
    if (functions.tiling(&context) != ge::GRAPH_SUCCESS) return {};
    for (auto [object, bound] : TheTilings().bound) std::memcpy(bound.buffer, object, bound.size);
    return Json::Object()
        .Set("key", chosen.key)
        .Set("block_dim", chosen.block_dim)
        .Set("workspaces",
             std::vector<size_t>(chosen.workspaces, chosen.workspaces + chosen.workspace_count))
        .Set("data", Hexadecimal(chosen.data));
}

// Null if the project's function fails.
Json Answer(const std::string& question, const char* request) {
    Json description = Describe();  // definitions also attach functions
    if (question == "describe") return description;
    gert::ComputeNodeInfo node = Request(request).Node();
    auto answer = question == "tile" ? Tile : question == "infer_shapes" ? InferShapes : InferTypes;
    return answer(node, FunctionsOf(node.GetNodeType()));
}

}  // namespace

HostFunctions& FunctionsOf(const char* type) { return TheProject().functions[type]; }

bool AddOperator(const char* file, const ops::OpDef* (*define)()) {
    TheProject().operators.emplace_back(file, define);
    return true;
}

}  // namespace ascendsim

int main(int, char** arguments) {
    alarm(ascendsim::kPatienceSeconds);
    std::ofstream(arguments[2]) << ascendsim::Answer(arguments[1], arguments[3]).text;
}
