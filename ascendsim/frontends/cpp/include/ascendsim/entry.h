// How a kernel is entered on a core and launched from the host. `cpp/source.py` writes the calls.
#pragma once

// The core's registers. The host's pass only declares them.
extern "C" {
extern int64_t ascendsim_block_idx, ascendsim_block_num;
extern int64_t ascendsim_subblockid, ascendsim_subblockdim;
extern uint64_t ascendsim_tiling_key;

// Marks for `cpp/kernels.py`, which reads their arguments from the compiled code.
void ascendsim_kernel(const char* signature, void (*invoke)(void* kernel, char** arguments));
void ascendsim_task_type(bool is_default, uint64_t tiling_key, int type);
void ascendsim_has_qualifier();
void ascendsim_system_workspace(const char* parameter);
}

static const int64_t& block_idx __attribute__((unused)) = ascendsim_block_idx;
static const int64_t& block_num __attribute__((unused)) = ascendsim_block_num;

inline int64_t get_block_idx() { return ascendsim_block_idx; }
inline int64_t get_block_num() { return ascendsim_block_num; }
inline int64_t get_subblockid() { return ascendsim_subblockid; }
inline int64_t get_subblockdim() { return ascendsim_subblockdim; }
constexpr uint64_t get_imm(uint64_t value) { return value; }

#define KERNEL_TASK_TYPE_DEFAULT(type) ascendsim_task_type(true, 0, type)
#define KERNEL_TASK_TYPE(key, type) ascendsim_task_type(false, key, type)

// With the key known at compile time, no code is made for the others.
#ifdef ASCENDSIM_TILING_KEY
#define TILING_KEY_VAR ASCENDSIM_TILING_KEY
#else
#define TILING_KEY_VAR ascendsim_tiling_key
#endif
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))

namespace ascendsim {

template <class Signature>
struct Entry;

template <class... Parameters>
struct Entry<void(Parameters...)> {
    template <class, size_t... index>
    struct Unpacking {
        static void call(void* kernel, [[maybe_unused]] char** arguments) {
            auto function = reinterpret_cast<void (*)(Parameters...)>(kernel);
            function(*reinterpret_cast<__remove_reference_t(Parameters)*>(arguments[index])...);
        }
    };

    static void invoke(void* kernel, char** arguments) {
        __make_integer_seq<Unpacking, size_t, sizeof...(Parameters)>::call(kernel, arguments);
    }
};

// On the host a kernel's body only hands over its arguments, and `launch` follows the call.
template <class... Arguments>
void stage(const char* signature, const Arguments&... arguments) {
    const Bytes each[] = {{&arguments, sizeof arguments}..., {}};
    ASCENDSIM_FORWARD("service.stage", "- -", signature, list(each, sizeof...(arguments)));
}

// For `constexpr __gm__ T table[] = {...}`.
template <class Array>
const Array& constant_in_gm(const char* name, const Array& values) {
    const void* copy = nullptr;
    ASCENDSIM_FORWARD("service.constant_in_gm", "- -", name, Bytes{&values, sizeof values},
                      returned(copy));
    return *static_cast<const Array*>(copy);
}

template <class... Ignored>
int launch(int64_t blocks, const Ignored&...) {
    int status = 0;
    ASCENDSIM_FORWARD("service.launch", "- -", "the launch", blocks, returned(status));
    return status;
}

}  // namespace ascendsim
