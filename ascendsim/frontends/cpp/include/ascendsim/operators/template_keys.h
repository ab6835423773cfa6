// Tiling keys that are packed from a kernel's template arguments, as host code sees them.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

constexpr uint64_t INVALID_TILING_KEY = UINT64_MAX;

namespace ascendsim {

struct KeyField {
    const char* name;
    int bits;
    // An unsigned field is packed as a position among its values, which start with their notation.
    std::vector<int64_t> unsigned_values;
};

uint64_t PackKey(const std::vector<KeyField>& fields, std::initializer_list<uint64_t> arguments);

template <class... Arguments>
uint64_t PackKey(const std::vector<KeyField>& fields, Arguments... arguments) {
    return PackKey(fields, {static_cast<uint64_t>(arguments)...});
}

}  // namespace ascendsim

#define ASCENDC_TPL_ARGS_DECL(type, ...) \
    static const std::vector<::ascendsim::KeyField> ascendsim_key_fields { __VA_ARGS__ }
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) \
    {                                          \
        #name, bits, { __VA_ARGS__ }           \
    }
#define ASCENDC_TPL_BOOL_DECL(name, ...) \
    {                                    \
        #name, 1, {}                     \
    }
#define ASCENDC_TPL_DTYPE_DECL(name, ...) \
    {                                     \
        #name, 8, {}                      \
    }
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) ::ascendsim::PackKey(ascendsim_key_fields, __VA_ARGS__)
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
