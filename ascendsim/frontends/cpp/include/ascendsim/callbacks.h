// Lets Python call a function of the kernel's, in the middle of a forwarded call.
#pragma once

namespace ascendsim {

// An operand that arrives in Python as a function of `Arguments`, or as None.
template <class... Arguments>
struct Callback {
    void (*entry)();  // receives the arguments, and makes the call

    template <auto function>
    static Callback to(bool exists) {
        return {exists ? &enter<function> : nullptr};
    }

private:
    template <class T>
    struct Received {
        T value{};
        Received() { Wire<T>::get(value); }
    };
    // Braces, unlike parentheses, evaluate from left to right.
    template <auto function>
    struct Invocation {
        Invocation(const Received<Arguments>&... each) {
            auto callee = function;
            callee(each.value...);
        }
    };
    template <auto function>
    static void enter() {
        Invocation<function>{Received<Arguments>()...};
    }
};

template <class... Arguments>
struct Wire<Callback<Arguments...>> {
    static void put(const Callback<Arguments...>& callback) {
        describe("callback");
        if (is_describing()) (ascendsim::put(Arguments{}), ...);
        describe(".");
        send(__builtin_bit_cast(uint64_t, callback.entry));
    }
};

// Forwards a call during which callbacks may come, and gives the truth of its result.
template <class... Operands>
bool call_with_callbacks(const char* target, const Operands&... operands) {
    ASCENDSIM_FORWARD("service.call_with_callbacks", "", target, operands...);
    while (auto entry = __builtin_bit_cast(void (*)(), receive())) {
        entry();
        ASCENDSIM_FORWARD("service.end_callback", "");
    }
    return receive();
}

}  // namespace ascendsim
