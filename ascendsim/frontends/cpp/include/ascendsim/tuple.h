// `AscendC::Std::tuple`. It is not the standard's, whose header would slow every compilation.
#pragma once

#include <cstddef>

namespace AscendC::Std {

template <class T, T... values>
struct integer_sequence {
    using value_type = T;
    static constexpr std::size_t size() { return sizeof...(values); }
};
template <std::size_t... indices>
using index_sequence = integer_sequence<std::size_t, indices...>;
template <std::size_t size>
using make_index_sequence = __make_integer_seq<integer_sequence, std::size_t, size>;

}  // namespace AscendC::Std

namespace ascendsim {

template <std::size_t index, class T>
struct TupleItem {
    T item;
};

template <class Indices, class... Types>
struct TupleItems;
template <std::size_t... indices, class... Types>
struct TupleItems<AscendC::Std::index_sequence<indices...>, Types...>
    : TupleItem<indices, Types>... {
    template <class Function>
    constexpr auto apply(Function function) const {
        return function(this->TupleItem<indices, Types>::item...);
    }
    template <class Other>
    constexpr void assign(const Other& other) {
        other.apply([this](const auto&... values) {
            ((this->TupleItem<indices, Types>::item = values), ...);
        });
    }
};

}  // namespace ascendsim

namespace AscendC::Std {

template <class... Types>
class tuple : public ascendsim::TupleItems<make_index_sequence<sizeof...(Types)>, Types...> {
    using Items = ascendsim::TupleItems<make_index_sequence<sizeof...(Types)>, Types...>;

public:
    constexpr tuple() : Items{} {}
    template <int = 0>  // so that it does not clash with the one above for an empty tuple
    constexpr tuple(const Types&... items) : Items{{items}...} {}
    template <class... Others>
    constexpr tuple(const tuple<Others...>& other) : Items{} {
        this->assign(other);
    }

    template <class... Others>
    constexpr tuple& operator=(const tuple<Others...>& other) {
        this->assign(other);
        return *this;
    }
};

template <class T>
struct tuple_size;
template <class... Types>
struct tuple_size<tuple<Types...>> {
    static constexpr std::size_t value = sizeof...(Types);
};
template <class T>
struct tuple_size<const T> : tuple_size<T> {};
template <class T>
constexpr std::size_t tuple_size_v = tuple_size<T>::value;

template <std::size_t index, class T>
struct tuple_element;
template <std::size_t index, class... Types>
struct tuple_element<index, tuple<Types...>> {
    using type = __type_pack_element<index, Types...>;
};
template <std::size_t index, class T>
struct tuple_element<index, const T> {
    using type = const typename tuple_element<index, T>::type;
};

template <std::size_t index, class T>
constexpr T& get(ascendsim::TupleItem<index, T>& part) {
    return part.item;
}
template <std::size_t index, class T>
constexpr const T& get(const ascendsim::TupleItem<index, T>& part) {
    return part.item;
}

template <class... Types>
constexpr tuple<Types...> make_tuple(Types... items) {
    return {items...};
}
template <class... Types>
constexpr tuple<Types&...> tie(Types&... items) {
    return {items...};
}

}  // namespace AscendC::Std
