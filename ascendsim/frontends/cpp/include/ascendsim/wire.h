// Forwards a call to the Python function that gives it meaning.
//
// A call is a record of 64-bit words. The first time, the types of its operands are described as
// well, in the words that `cpp/operands.py` reads. Records go out in batches, and only a call
// that needs an answer waits.
#pragma once

#include <stddef.h>
#include <stdint.h>

// With `const`, this lets a pointer into any memory convert. See `_TOLD_APART` in `cpp/source.py`.
#ifdef __ubuf__
#define ASCENDSIM_ANYWHERE volatile __ubuf__
#else
#define ASCENDSIM_ANYWHERE volatile
#endif

namespace ascendsim {

struct Call {
    const char* target;    // such as "ascendc.Add"; one that starts "service." is the front end's
    const char* keywords;  // one for each operand that Python is given: "-" if by position
    uint32_t code = 0;     // 0 until it has been described
};

// The runtime's half. Between `start_description` and `end_description` only `describe` has any
// effect, and otherwise only `send`.
void start_description(const Call& call);
void end_description(Call& call);
bool is_describing();
void describe(const char* kind, const char* name = nullptr);
void start_record(const Call& call);
void send(uint64_t word);
void send_bytes(const void* bytes, size_t size);
void end_record();
uint64_t receive();
void receive_bytes(void* bytes, size_t size);
uint32_t next_handle();
void end_call();

// One of these reached from a kernel tells which cores it needs, if it does not say so itself.
extern "C" void ascendsim_uses_aic();
extern "C" void ascendsim_uses_aiv();
extern "C" void ascendsim_uses_sync();

template <bool condition>
struct Require {};
template <>
struct Require<true> {
    using type = int;
};
#define ASCENDSIM_IF(...) typename ::ascendsim::Require<(__VA_ARGS__)>::type = 0

template <class T>
constexpr bool is_float = __is_floating_point(T) || __is_same(T, _Float16) || __is_same(T, __bf16);

// Specialised for element types that are classes. Any other is as many plain bits.
template <class T>
constexpr const char* element_name() {
    if constexpr (__is_const(T) || __is_volatile(T)) {
        return element_name<__remove_cv(T)>();
    } else if constexpr (__is_void(T)) {
        return "uint8";
    } else if constexpr (is_float<T>) {
        if (__is_same(T, __bf16)) return "bfloat16";
        return sizeof(T) == 2 ? "float16" : sizeof(T) == 4 ? "float32" : "float64";
    } else {
        constexpr const char* names[2][4] = {{"uint8", "uint16", "uint32", "uint64"},
                                             {"int8", "int16", "int32", "int64"}};
        return names[__is_signed(T)]
                    [(sizeof(T) == 2) + 2 * (sizeof(T) == 4) + 3 * (sizeof(T) == 8)];
    }
}

// Specialised for each enum that Python has a class for.
template <class T>
constexpr const char* enum_name = nullptr;

// Operands that C++ has no single type for.

template <class T>
struct DType {};
template <class T>
constexpr DType<T> dtype{};

template <class T>
struct Pointer {
    const char* space;  // that the prototype names; "" if the value must tell
    const ASCENDSIM_ANYWHERE T* value;
};
template <class T>
Pointer<T> pointer(const char* space, const ASCENDSIM_ANYWHERE T* value) {
    return {space, value};
}

template <class T>
struct List {
    const T* items;
    size_t size;
};
template <class T>
List<T> list(const T* items, size_t size) {
    return {items, size};
}

template <class T>
struct Pointers {
    const char* space;
    List<T*> values;
};
template <class T>
Pointers<T> pointers(const char* space, T* const* values, size_t size) {
    return {space, {values, size}};
}

struct Bytes {
    const void* start;
    size_t size;
};

// An output that is taken from what Python returns.
template <class T>
struct Returned {
    T& value;
};
template <class T>
Returned<T> returned(T& value) {
    return {value};
}

// An operand that Python is given, and whose state afterwards comes back.
template <class T>
struct Updated {
    T& value;
};
template <class T>
Updated<T> updated(T& value) {
    return {value};
}

// Stands for a Python object. Both sides number them in the order made, so none costs a wait.
struct Object {
    uint32_t handle_ = 0;
};

// `Wire<T>::put` describes or sends a value, and `get`, where there is one, receives it.
template <class T, class = int>
struct Wire;

template <class T>
void put(const T& value) {
    Wire<T>::put(value);
}

template <class T>
struct Wire<T, typename Require<__is_integral(T) || __is_enum(T)>::type> {
    static void put(T value) {
        if constexpr (enum_name<T> != nullptr) {
            describe("enum", enum_name<T>);
        } else {
            bool is_huge = __is_unsigned(T) && sizeof(T) == 8;
            describe(__is_same(T, bool) ? "bool" : is_huge ? "unsigned" : "int");
        }
        send(static_cast<uint64_t>(value));
    }
    static void get(T& value) { value = static_cast<T>(receive()); }
};

template <class T>
struct Wire<T, typename Require<is_float<T>>::type> {
    static void put(T value) {
        describe("float");
        send(__builtin_bit_cast(uint64_t, static_cast<double>(value)));
    }
    static void get(T& value) { value = static_cast<T>(__builtin_bit_cast(double, receive())); }
};

template <>
struct Wire<decltype(nullptr)> {
    static void put(decltype(nullptr)) { describe("none"); }
};

template <class T>
struct Wire<DType<T>> {
    static void put(DType<T>) { describe("dtype", element_name<T>()); }
};

template <class T>
struct Wire<Pointer<T>> {
    static void put(const Pointer<T>& pointer) {
        describe("pointer", element_name<T>());
        describe(*pointer.space ? pointer.space : "any");
        send(__builtin_bit_cast(uint64_t, pointer.value));
    }
};

template <class T>
struct Wire<T*> {
    static void put(T* value) {
        if constexpr (__is_same(__remove_cv(T), char)) {
            describe("text");
            send_bytes(value, value ? __builtin_strlen(value) : 0);
        } else {
            ascendsim::put(pointer("", value));
        }
    }
    static void get(T*& value) { value = reinterpret_cast<T*>(receive()); }
};

template <>
struct Wire<Bytes> {
    static void put(const Bytes& bytes) {
        describe("bytes");
        send_bytes(bytes.start, bytes.size);
    }
    static void get(Bytes& bytes) { receive_bytes(const_cast<void*>(bytes.start), bytes.size); }
};

template <class T>
struct Wire<List<T>> {
    static void put(const List<T>& list) {
        describe("list");
        if (is_describing()) return ascendsim::put(T{});
        send(list.size);
        for (size_t i = 0; i < list.size; ++i) ascendsim::put(list.items[i]);
    }
};

template <class T>
struct Wire<Pointers<T>> {
    static void put(const Pointers<T>& pointers) {
        describe("list");
        const auto& [items, size] = pointers.values;
        if (is_describing()) return ascendsim::put(Pointer<T>{pointers.space, nullptr});
        send(size);
        for (size_t i = 0; i < size; ++i) ascendsim::put(pointer(pointers.space, items[i]));
    }
};

template <class T, size_t size>
struct Wire<T[size]> {
    static void put(const T (&items)[size]) {
        if constexpr (__is_same(T, char)) {
            ascendsim::put(&items[0]);
        } else {
            ascendsim::put(list(items, size));
        }
    }
    static void get(T (&items)[size]) {
        for (size_t i = 0, given = receive(); i < given; ++i) {
            T surplus{};
            Wire<T>::get(i < size ? items[i] : surplus);
        }
    }
};

// `std::vector` and its like.
template <class T>
struct Wire<T, decltype((void)((T*)nullptr)->data(), (void)((T*)nullptr)->begin(), 0)> {
    static void put(const T& items) { ascendsim::put(list(items.data(), items.size())); }
};

// `ge::Shape` and its like.
template <class T>
struct Wire<T, decltype((void)((T*)nullptr)->GetDims(), 0)> {
    static void put(const T& shape) { ascendsim::put(shape.GetDims()); }
};

// A struct names its Python class in `python_name`, and shows each field to `visit`'s argument.
template <class T>
struct Wire<T, decltype((void)T::python_name, 0)> {
    static void put(const T& value) {
        describe("struct", T::python_name);
        const_cast<T&>(value).visit([](const char* name, const auto& field) {
            describe(name);
            ascendsim::put(field);
        });
        describe(".");
    }
    static void get(T& value) {
        value.visit([](const char*, auto& field) {
            Wire<__remove_reference_t(decltype(field))>::get(field);
        });
    }
};

template <class T>
struct Wire<T, decltype((void)static_cast<const Object*>((T*)nullptr), 0)> {
    static void put(const Object& object) {
        describe("object");
        send(object.handle_);
    }
    static void get(Object& object) { object.handle_ = next_handle(); }
};

template <class T>
struct Wire<Returned<T>> {
    static void put(const Returned<T>& output) {
        if (!is_describing()) return;
        describe("returned");
        ascendsim::put(output.value);
    }
};

template <class T>
struct Wire<Updated<T>> {
    static void put(const Updated<T>& output) {
        describe("updated");
        ascendsim::put(output.value);
    }
};

template <class T>
void collect(const T&) {}
template <class T>
void collect(const Returned<T>& output) {
    Wire<T>::get(output.value);
}
template <class T>
void collect(const Updated<T>& output) {
    Wire<T>::get(output.value);
}

template <class... Operands>
void forward(Call& call, const Operands&... operands) {
    if (!call.code) {
        start_description(call);
        (ascendsim::put(operands), ...);
        end_description(call);
    }
    start_record(call);
    (ascendsim::put(operands), ...);
    end_record();
    (ascendsim::collect(operands), ...);
    end_call();
}

// An operand that is narrower in the vendor's prototype than here, so that Python can report one
// that does not fit. A negative one converts as it would there.
template <class Narrow>
int64_t widened(int64_t value) {
    return value < 0 ? static_cast<Narrow>(value) : value;
}

}  // namespace ascendsim

// ASCENDSIM_FORWARD("ascendc.Name", "- keyword", first, second, returned(result))
#define ASCENDSIM_FORWARD(target, keywords, ...)                   \
    do {                                                           \
        using ::ascendsim::dtype, ::ascendsim::returned;           \
        using ::ascendsim::updated, ::ascendsim::list;             \
        static ::ascendsim::Call ascendsim_call{target, keywords}; \
        ::ascendsim::forward(ascendsim_call, ##__VA_ARGS__);       \
    } while (false)
