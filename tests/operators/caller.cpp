// Calls the example operators and the probe as an application does. Its argument says how.
#include <string>
#include <vector>

#include "acl/acl.h"
#include "aclnn/aclnn_base.h"
#include "aclnn_column_sums.h"
#include "aclnn_echo.h"
#include "aclnn_scaled_add.h"

using Shape = std::vector<int64_t>;

template <class T>
void* OnDevice(const std::vector<T>& values) {
    void* memory;
    size_t size = values.size() * sizeof(T);
    aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(memory, size, values.data(), size, ACL_MEMCPY_HOST_TO_DEVICE);
    return memory;
}

void* Fresh(size_t size) {
    void* memory = nullptr;
    aclrtMalloc(&memory, size, ACL_MEM_MALLOC_HUGE_FIRST);
    return memory;
}

template <class T>
void Print(void* memory, size_t count) {
    std::vector<T> values(count);
    aclrtMemcpy(values.data(), count * sizeof(T), memory, count * sizeof(T), ACL_MEMCPY_DEFAULT);
    for (T value : values) printf("%g ", double(value));
    puts(";");
}

aclTensor* Tensor(void* memory, Shape shape, aclDataType type = ACL_FLOAT, Shape strides = {},
                  int64_t offset = 0) {
    return aclCreateTensor(shape.data(), shape.size(), type,
                           strides.empty() ? nullptr : strides.data(), offset, ACL_FORMAT_ND,
                           shape.data(), shape.size(), memory);
}

uint64_t size;
aclOpExecutor* executor;
void* x = OnDevice<float>({1, 2, 3, 4, 5, 6});

// Column sums of the transposed matrix, added to themselves by a second operator.
void Chain() {
    void *sums = Fresh(8), *z = Fresh(8);
    aclnnColumnSumsGetWorkspaceSize(Tensor(x, {3, 2}, ACL_FLOAT, {1, 3}), nullptr,
                                    Tensor(sums, {2}), &size, &executor);
    aclnnColumnSums(Fresh(size), size, executor, nullptr);
    aclnnScaledAddGetWorkspaceSize(Tensor(sums, {2}), Tensor(x, {2}, ACL_FLOAT, {}, 4), 10,
                                   Tensor(z, {2}), &size, &executor);
    aclnnScaledAdd(nullptr, 0, executor, nullptr);
    Print<float>(z, 2);
}

void ByName() {
    void* z = Fresh(24);
    const int64_t dims[] = {2, 3};
    aclTensorDesc* desc = aclCreateTensorDesc(ACL_FLOAT, 2, dims, ACL_FORMAT_ND);
    aclTensorDesc* descs[] = {desc, desc};
    size_t bytes = aclGetTensorDescSize(desc);
    aclDataBuffer* inputs[] = {aclCreateDataBuffer(x, bytes), aclCreateDataBuffer(x, bytes)};
    aclDataBuffer* output = aclCreateDataBuffer(z, bytes);
    aclopAttr* attributes = aclopCreateAttr();
    aclopSetAttrFloat(attributes, "alpha", bytes);
    aclopExecuteV2("ScaledAdd", 2, descs, inputs, 1, descs, &output, attributes, nullptr);
    Print<float>(z, 6);
    aclopExecuteV2("ScaledAd", 2, descs, inputs, 1, descs, &output, nullptr, nullptr);
}

void Echo(const std::string& how) {
    aclTensor* members[] = {Tensor(x, {1}, ACL_COMPLEX64), Tensor(x, {2}, ACL_COMPLEX64, {}, 1)};
    aclTensorList* parts = aclCreateTensorList(members, 2);
    void *total = OnDevice<float>({0.5}), *seen = Fresh(32);
    aclTensor* out = Tensor(seen, {how == "too large" ? 9 : 8}, ACL_INT32);
    const int64_t count = 5;
    char word[] = "xy";
    if (aclnnEchoGetWorkspaceSize(parts, nullptr, aclCreateIntArray(&count, 1), Tensor(total, {1}),
                                  true, word, nullptr, 1, out, &size, &executor)) {
        return;
    }
    if (how == "freed") aclrtFree(total);
    if (how == "repeatable") aclSetAclOpExecutorRepeatable(executor);
    void* workspace = Fresh(size - 32 * (how == "small workspace"));
    if (aclnnEcho(workspace, size, executor, nullptr)) return;
    if (how == "twice" || how == "repeatable") aclnnEcho(workspace, size, executor, nullptr);
    int64_t* dims;
    uint64_t rank;
    aclGetViewShape(out, &dims, &rank);
    Print<float>(total, 1);
    Print<int32_t>(seen, dims[rank - 1]);
    aclDestroyTensorList(parts);
}

int main(int, char** argv) {
    std::string how = argv[1];
    aclnnInit(nullptr);
    how == "chain" ? Chain() : how == "by name" ? ByName() : Echo(how);
    return aclnnFinalize();
}
