// Shapes and strides as tuples, which may be nested, and the map that they give to memory.
#pragma once

#include "ascendsim/std.h"
#include "ascendsim/wire.h"

namespace ascendsim {

// How many elements a length, or a tuple of them, covers.
template <class Shape>
constexpr auto volume(const Shape& shape) {
    if constexpr (AscendC::Std::is_tuple_v<Shape>) {
        return shape.apply([](const auto&... each) { return (1 * ... * volume(each)); });
    } else {
        return +shape;
    }
}

template <std::size_t... axes, class Tuple>
constexpr auto pick(const Tuple& all) {
    if constexpr (sizeof...(axes) == 0) {
        return all;
    } else {
        return AscendC::Std::make_tuple(AscendC::Std::get<axes>(all)...);
    }
}

}  // namespace ascendsim

namespace AscendC {

template <class... Lengths>
using Shape = Std::tuple<Lengths...>;
template <class... Steps>
using Stride = Std::tuple<Steps...>;
template <class... Places>
using Coord = Std::tuple<Places...>;

template <class... Lengths>
constexpr Shape<Lengths...> MakeShape(const Lengths&... lengths) {
    return {lengths...};
}
template <class... Steps>
constexpr Stride<Steps...> MakeStride(const Steps&... steps) {
    return {steps...};
}
template <class... Places>
constexpr Coord<Places...> MakeCoord(const Places&... places) {
    return {places...};
}

// One number for several axes is spread over them, the first fastest. The last takes what is left.
template <std::size_t axis = 0, class C, class S, class D>
constexpr auto Crd2Idx(const C& coord, const S& shape, const D& stride) {
    if constexpr (!Std::is_tuple_v<S>) {
        return coord * stride;
    } else if constexpr (axis == Std::tuple_size_v<S>) {
        return 0;
    } else {
        const auto& length = Std::get<axis>(shape);
        const auto& step = Std::get<axis>(stride);
        if constexpr (Std::is_tuple_v<C>) {
            return Crd2Idx(Std::get<axis>(coord), length, step) +
                   Crd2Idx<axis + 1>(coord, shape, stride);
        } else if constexpr (axis + 1 == Std::tuple_size_v<S>) {
            return Crd2Idx(coord, length, step);
        } else {
            return Crd2Idx(coord % ascendsim::volume(length), length, step) +
                   Crd2Idx<axis + 1>(coord / ascendsim::volume(length), shape, stride);
        }
    }
}

template <class S, class D>
class Layout {
public:
    constexpr Layout(const S& shape = {}, const D& stride = {}) : shape_(shape), stride_(stride) {}

    template <std::size_t... axes>
    constexpr auto GetShape() const {
        return ascendsim::pick<axes...>(shape_);
    }
    template <std::size_t... axes>
    constexpr auto GetStride() const {
        return ascendsim::pick<axes...>(stride_);
    }
    constexpr const Layout& layout() const { return *this; }

    template <class C>
    constexpr auto operator()(const C& coord) const {
        return Crd2Idx(coord, shape_, stride_);
    }

private:
    S shape_;
    D stride_;
};

template <class S, class D>
constexpr Layout<S, D> MakeLayout(const S& shape, const D& stride) {
    return {shape, stride};
}

template <class C, class S, class D>
constexpr auto Crd2Idx(const C& coord, const Layout<S, D>& layout) {
    return layout(coord);
}

template <class T>
struct is_layout : Std::false_type {};
template <class S, class D>
struct is_layout<Layout<S, D>> : Std::true_type {};
template <class T>
constexpr bool is_layout_v = is_layout<T>::value;

template <class Source, class Target>
struct TransDataParams {
    Source srcLayout;
    Target dstLayout;

    static constexpr const char* python_name = "TransDataParams";
    template <class Visitor>
    void visit(Visitor each) {
        each("srcLayout", srcLayout);
        each("dstLayout", dstLayout);
    }
};

}  // namespace AscendC

// Python gets a layout as its shape.
template <class S, class D>
struct ascendsim::Wire<AscendC::Layout<S, D>> {
    static void put(const AscendC::Layout<S, D>& layout) {
        layout.GetShape().apply([](const auto&... each) {
            const int64_t lengths[] = {static_cast<int64_t>(each)...};
            ascendsim::put(lengths);
        });
    }
};
