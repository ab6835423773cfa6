// GET_TILING_DATA and its relatives, by which a kernel reads what its host code chose.
#pragma once

#include "ascendsim/builtins.h"

namespace ascendsim {

namespace reflected {

// `cpp/tilings.py` takes each instance's `Struct` for a layout that the tiling may have.
template <class Struct>
void expect_tiling(const Struct*) {}

}  // namespace reflected

template <class Struct>
void load_tiling(Struct& data, const void* tiling) {
    Bytes bytes{&data, sizeof data};
    ASCENDSIM_FORWARD("service.load_tiling", "- -", pointer("GM", tiling), sizeof data,
                      returned(bytes));
}

template <class Struct>
Struct* tiling_in_gm(const void* tiling) {
    reflected::expect_tiling<Struct>(nullptr);
    return static_cast<Struct*>(const_cast<void*>(tiling));
}

template <class Struct>
const void* start_of_part(const Struct& part) {
    return &part;
}
template <class Struct>
const void* start_of_part(Struct* part) {
    return part;
}

}  // namespace ascendsim

// For a class made by BEGIN_TILING_DATA_DEF, the same alias is generated beside its struct.
#define REGISTER_TILING_DEFAULT(type) using AscendsimTiling [[maybe_unused]] = type
#define REGISTER_TILING_FOR_TILINGKEY(condition, type)
#define REGISTER_NONE_TILING

#define GET_TILING_DATA_WITH_STRUCT(type, name, tiling) \
    type name;                                          \
    ::ascendsim::reflected::expect_tiling(&name);       \
    ::ascendsim::load_tiling(name, tiling);
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(AscendsimTiling, name, tiling)
#define GET_TILING_DATA_MEMBER(type, member, name, tiling) \
    decltype(type::member) name;                           \
    ::ascendsim::load_tiling(name, &::ascendsim::tiling_in_gm<type>(tiling)->member);

#define __tiling_data_ptr__
#define GET_TILING_DATA_PTR_WITH_STRUCT(type, name, tiling) \
    type* name = ::ascendsim::tiling_in_gm<type>(tiling);
#define COPY_TILING_WITH_STRUCT(type, part, name)                            \
    type name##_copy;                                                        \
    ::ascendsim::load_tiling(name##_copy, ::ascendsim::start_of_part(part)); \
    const type* name = &name##_copy;
#define COPY_TILING_WITH_ARRAY(type, count, part, name) \
    type name##_copy[count];                            \
    ::ascendsim::load_tiling(name##_copy, part);        \
    const type(*name)[count] = &name##_copy;

#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))
