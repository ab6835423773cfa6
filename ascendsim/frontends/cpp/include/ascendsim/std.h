// `AscendC::Std`: the part of the standard library that device code has.
#pragma once

#include <cstddef>
#include <type_traits>

#include "ascendsim/tuple.h"

namespace AscendC::Std {

using std::bool_constant, std::false_type, std::integral_constant, std::true_type;

#define ASCENDSIM_TRANSFORM(name) using std::name, std::name##_t
ASCENDSIM_TRANSFORM(add_const);
ASCENDSIM_TRANSFORM(add_cv);
ASCENDSIM_TRANSFORM(add_lvalue_reference);
ASCENDSIM_TRANSFORM(add_pointer);
ASCENDSIM_TRANSFORM(add_rvalue_reference);
ASCENDSIM_TRANSFORM(add_volatile);
ASCENDSIM_TRANSFORM(conditional);
ASCENDSIM_TRANSFORM(decay);
ASCENDSIM_TRANSFORM(enable_if);
ASCENDSIM_TRANSFORM(remove_const);
ASCENDSIM_TRANSFORM(remove_cv);
ASCENDSIM_TRANSFORM(remove_extent);
ASCENDSIM_TRANSFORM(remove_pointer);
ASCENDSIM_TRANSFORM(remove_reference);
ASCENDSIM_TRANSFORM(remove_volatile);
#undef ASCENDSIM_TRANSFORM

#define ASCENDSIM_PROPERTY(name) using std::name, std::name##_v
ASCENDSIM_PROPERTY(is_array);
ASCENDSIM_PROPERTY(is_base_of);
ASCENDSIM_PROPERTY(is_class);
ASCENDSIM_PROPERTY(is_const);
ASCENDSIM_PROPERTY(is_convertible);
ASCENDSIM_PROPERTY(is_function);
ASCENDSIM_PROPERTY(is_integral);
ASCENDSIM_PROPERTY(is_lvalue_reference);
ASCENDSIM_PROPERTY(is_pointer);
ASCENDSIM_PROPERTY(is_reference);
ASCENDSIM_PROPERTY(is_rvalue_reference);
ASCENDSIM_PROPERTY(is_same);
ASCENDSIM_PROPERTY(is_union);
ASCENDSIM_PROPERTY(is_void);
#undef ASCENDSIM_PROPERTY

template <class T>
add_rvalue_reference_t<T> declval();
template <class T>
constexpr T&& forward(remove_reference_t<T>& value) {
    return static_cast<T&&>(value);
}
template <class T>
constexpr remove_reference_t<T>&& move(T&& value) {
    return static_cast<remove_reference_t<T>&&>(value);
}

template <std::size_t value>
using Int = integral_constant<std::size_t, value>;

template <class T, class U>
using IsSame = is_same<T, U>;

template <class T>
using remove_cvref = remove_cv<remove_reference_t<T>>;
template <class T>
using remove_cvref_t = typename remove_cvref<T>::type;

template <class T, class... Types>
struct is_one_of : bool_constant<(is_same_v<T, Types> || ...)> {};
template <class T, class... Types>
constexpr bool is_one_of_v = is_one_of<T, Types...>::value;

// Unlike the standard's, it counts half.
template <class T>
struct is_floating_point : is_one_of<remove_cv_t<T>, _Float16, float, double, long double> {};
template <class T>
constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <class T>
struct is_tuple : false_type {};
template <class... Types>
struct is_tuple<tuple<Types...>> : true_type {};
template <class T>
constexpr bool is_tuple_v = is_tuple<remove_cvref_t<T>>::value;

// Unlike the standard's, these take two types.
template <class T, class U>
constexpr auto min(const T& a, const U& b) {
    using Common = std::common_type_t<T, U>;
    return Common(a) < Common(b) ? Common(a) : Common(b);
}
template <class T, class U>
constexpr auto max(const T& a, const U& b) {
    using Common = std::common_type_t<T, U>;
    return Common(a) > Common(b) ? Common(a) : Common(b);
}

template <class T>
constexpr T abs(T x) {
    return x <= T() ? T() - x : x;
}
template <class T>
T sqrt(T x) {
    return static_cast<T>(__builtin_sqrt(static_cast<double>(x)));
}

template <class T, class U>
constexpr auto ceil_division(const T& a, const U& b) {
    return (a + b - 1) / b;
}
template <class T, class U>
constexpr auto ceil_align(const T& a, const U& b) {
    return ceil_division(a, b) * b;
}

}  // namespace AscendC::Std
