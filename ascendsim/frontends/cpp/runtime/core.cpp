// The process that plays one core's scalar unit. `cpp/instrumentation.py` writes the calls to its
// hooks, and `cpp/player.py` replays what it sends.
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "channel.h"

namespace ascendsim {
namespace {

enum Fault { WILD_POINTER, DIVISION_BY_ZERO, STACK_OVERFLOW, ENDLESS_LOOP, ABORTED, BIG_QUOTIENT };

constexpr size_t MAX_KERNELS = 4096;
constexpr size_t MAX_DEPTH = 4096;
constexpr size_t MAX_SITES = 1 << 18;
constexpr size_t MAX_CALLERS = 16;
constexpr int OPERAND_BITS = 14;
constexpr uint64_t SPREAD = 0x9e3779b97f4a7c15;
constexpr uint64_t STACK_REACH = 1ull << 36;
constexpr size_t FINGERPRINTED_BYTES = 1 << 16;

struct Kernel {
    void* function;
    void (*invoke)(void* function, char** arguments);
} kernels[MAX_KERNELS];

// For each of the user's functions that is running, the line that it has reached.
uint32_t lines[MAX_DEPTH];
size_t depth = 0;
const char* stack_base = nullptr;

// A site is a line, with the site of its caller.
struct Site {
    uint64_t key;
    uint32_t number;
} sites[MAX_SITES];
uint32_t site_count = 0;

// The kernel's own instructions since the last call, and how many of them ran for the first time.
struct Work {
    uint64_t integer_ops, float_ops, conversions, divisions, new_code;
} work;
// The cost of a call covers some integer instructions; what it leaves over serves the next call.
uint64_t covered_by_a_call, covered = 0;
uint64_t operations = 0, operation_limit = UINT64_MAX;

// What an instruction, inlined at one chain of callers, last worked on.
struct Operands {
    uint64_t instruction, first, second;
} last_operands[1 << OPERAND_BITS];
uint64_t callers[MAX_DEPTH + 1];  // a hash of the chain, at each depth

uint32_t site_of(uint32_t caller, uint32_t line) {
    uint64_t key = uint64_t{caller} << 32 | line;
    size_t slot = key * SPREAD >> 46;
    while (sites[slot].key && sites[slot].key != key) slot = (slot + 1) % MAX_SITES;
    if (!sites[slot].key) {
        if (site_count == MAX_SITES / 2) return caller;
        sites[slot] = {key, ++site_count};
        start_record(SITE, caller);
        send(line);
        end_record();
    }
    return sites[slot].number;
}

uint32_t current_site() {
    uint32_t site = 0;
    for (size_t i = depth > MAX_CALLERS ? depth - MAX_CALLERS : 0; i < depth; ++i) {
        if (lines[i]) site = site_of(site, lines[i]);
    }
    return site;
}

[[noreturn]] void stop(Fault fault, uint64_t detail = 0) {
    abandon_record();
    start_record(FAULT, current_site());
    send(fault);
    send(detail);
    end_record();
    flush();
    _exit(EXIT_SUCCESS);
}

void on_crash(int signal, uint64_t address) {
    if (signal == SIGFPE) stop(BIG_QUOTIENT);  // a divisor of zero is caught before
    if (signal != SIGSEGV && signal != SIGBUS) stop(ABORTED);
    bool is_below_stack = reinterpret_cast<uint64_t>(stack_base) - address < STACK_REACH;
    stop(is_below_stack ? STACK_OVERFLOW : WILD_POINTER, address);
}

bool is_simulated(const void* pointer) {
    auto address = reinterpret_cast<uint64_t>(pointer);
    return address < SMALL || (TAGGED <= address && address < SIMULATED_END);
}

// An access of `size` bytes, in pieces of `piece`.
void start_access(Code code, const void* pointer, size_t size, size_t piece) {
    start_record(code, prepare_call());
    send(reinterpret_cast<uint64_t>(pointer));
    send(size);
    send(piece);
}

void load(void* to, const void* from, size_t size, size_t piece, bool is_float) {
    if (is_describing()) return (void)memset(to, 0, size);
    start_access(LOAD, from, size, piece);
    send(is_float);
    end_record();
    receive_bytes(to, size);
}

void store(void* to, const void* from, size_t size, size_t piece) {
    start_access(STORE, to, size, piece);
    send_bytes(from, size);
    end_record();
}

// The widest access, up to a register's, that suits a copy of `size` bytes at `pointer`.
size_t widest_piece(const void* pointer, size_t size) {
    uint64_t bits = reinterpret_cast<uint64_t>(pointer) | size | sizeof(uint64_t);
    return bits & -bits;
}

char** receive_arguments() {
    size_t count = receive();
    auto** arguments = static_cast<char**>(calloc(count + 1, sizeof(char*)));
    for (size_t i = 0; i < count; ++i) {
        size_t size = receive();
        arguments[i] = static_cast<char*>(malloc(size + 1));
        receive_bytes(arguments[i], size);
    }
    return arguments;
}

}  // namespace

uint32_t prepare_call() {
    uint32_t site = current_site();
    covered = covered_by_a_call + (covered < covered_by_a_call ? covered : covered_by_a_call);
    if (work.integer_ops > covered || work.float_ops || work.conversions || work.divisions) {
        start_record(ARITHMETIC, site);
        const uint64_t words[] = {work.integer_ops, work.float_ops, work.conversions,
                                  work.divisions,   work.new_code,  covered,
                                  operations};
        for (uint64_t word : words) send(word);
        end_record();
        covered = 0;
    } else {
        covered -= work.integer_ops;
    }
    work = {};
    operations = 0;
    return site;
}

uint64_t fingerprint() {
    auto* word = static_cast<const uint64_t*>(__builtin_frame_address(0));
    auto* last = reinterpret_cast<const uint64_t*>(stack_base);
    if (last - word > static_cast<ptrdiff_t>(FINGERPRINTED_BYTES / sizeof *word)) return 0;
    uint64_t hash = 0;
    for (; word < last; ++word) hash = (hash ^ *word) * 0x100000001b3 + (hash >> 40);
    return hash | 1;
}

}  // namespace ascendsim

using namespace ascendsim;

extern "C" {

void ascendsim_register(uint32_t index, void* function, void (*invoke)(void*, char**)) {
    if (index < MAX_KERNELS) kernels[index] = {function, invoke};
}

uint32_t* ascendsim_enter(uint32_t line, const char* return_address) {
    if (depth == MAX_DEPTH) stop(STACK_OVERFLOW);
    lines[depth] = line;
    const uint64_t call = return_address - reinterpret_cast<const char*>(&ascendsim_enter);
    callers[depth + 1] = (callers[depth] + call) * SPREAD;
    return &lines[depth++];
}

void ascendsim_leave() { --depth; }

// The end of a basic block, which had `all` operations.
void ascendsim_count(uint32_t all, uint32_t float_ops, uint32_t conversions, uint32_t divisions) {
    work.float_ops += float_ops;
    work.conversions += conversions;
    work.divisions += divisions;
    operations += all + 1;
    if (operations > operation_limit) stop(ENDLESS_LOOP);
}

// This code is not optimised, and the device's is. So an integer operation counts only if its
// operands have changed: otherwise a compiler would have folded it, or moved it out of the loop.
void ascendsim_integer(uint32_t number, uint64_t first, uint64_t second, uint32_t instructions,
                       bool divides) {
    const uint64_t instruction = (callers[depth] + number) * SPREAD;
    Operands& last = last_operands[instruction >> (64 - OPERAND_BITS)];
    if (last.instruction != instruction) {
        work.new_code += instructions;
    } else if (last.first == first && last.second == second) {
        return;
    }
    last = {instruction, first, second};
    (divides ? work.divisions : work.integer_ops) += instructions;
}

void ascendsim_divisor(bool is_zero) {
    if (is_zero) stop(DIVISION_BY_ZERO);
}

// As clang's `-fsanitize=array-bounds` describes a subscript.
struct Subscript {
    const char* file;
    uint32_t line, column;
    struct Type {
        uint16_t kind, width_and_sign;
        char name[1];
    } *array, *index;
};

void ascendsim_bad_index(const Subscript* subscript, uint64_t bits) {
    const uint16_t form = subscript->index->width_and_sign;
    const int unused = form & 1 ? 64 - (1 << (form >> 1)) : 0;
    const int64_t index = static_cast<int64_t>(bits << unused) >> unused;
    const char* array = subscript->array->name;
    ASCENDSIM_FORWARD("service.bad_index", "- -", array, index);
}

uint64_t ascendsim_address(const void* pointer) {
    auto address = reinterpret_cast<uint64_t>(pointer);
    return TAGGED <= address && address < TAGGED_END ? static_cast<int32_t>(address) : address;
}

// Gives where the value can be read.
const void* ascendsim_load(const void* pointer, size_t size, size_t piece, bool is_float) {
    alignas(64) static char value[256];
    if (!is_simulated(pointer)) return pointer;
    load(value, pointer, size, piece, is_float);
    return value;
}

void ascendsim_store(void* pointer, const void* value, size_t size, size_t piece) {
    if (is_simulated(pointer)) return store(pointer, value, size, piece);
    memcpy(pointer, value, size);
}

void* ascendsim_memmove(void* to, const void* from, size_t size) {
    if (!size || !(is_simulated(to) || is_simulated(from))) return memmove(to, from, size);
    void* bytes = malloc(size);
    if (!bytes) stop(WILD_POINTER, reinterpret_cast<uint64_t>(to) + size);
    if (is_simulated(from)) {
        load(bytes, from, size, widest_piece(from, size), false);
    } else {
        memcpy(bytes, from, size);
    }
    ascendsim_store(to, bytes, size, widest_piece(to, size));
    free(bytes);
    return to;
}

void* ascendsim_memset(void* to, int byte, size_t size) {
    if (!size || !is_simulated(to)) return memset(to, byte, size);
    void* bytes = memset(malloc(size), byte, size);
    store(to, bytes, size, widest_piece(to, size));
    free(bytes);
    return to;
}

int ascendsim_printf(const char* format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ASCENDSIM_FORWARD("ascendc.printf", "- -", "%s", text);
    return length;
}

void ascendsim_assertion_failed(const char* condition) {
    ASCENDSIM_FORWARD("service.assertion_failed", "-", condition);
    stop(ABORTED);
}

// What the compiler expects of the C++ library, for a kernel that does not link it. Device code has
// no exceptions and no threads.
[[gnu::weak]] int __gxx_personality_v0() { stop(ABORTED); }
[[gnu::weak]] void _Unwind_Resume() { stop(ABORTED); }
[[gnu::weak]] void __cxa_begin_catch() { stop(ABORTED); }
[[gnu::weak]] void __cxa_pure_virtual() { stop(ABORTED); }
void ascendsim_terminate() { stop(ABORTED); }
[[gnu::weak]] int __cxa_guard_acquire(char* guard) { return !*guard; }
[[gnu::weak]] void __cxa_guard_release(char* guard) { *guard = 1; }
[[gnu::weak]] void __cxa_guard_abort(char*) {}

}  // extern "C"

static uint64_t kernel_number;
static char** arguments;

// Before the constructors of the kernel's globals, which may make calls of their own.
__attribute__((constructor(101))) static void receive_orders() {
    stack_base = static_cast<const char*>(__builtin_frame_address(0));
    catch_crashes(on_crash);
    kernel_number = receive();
    ascendsim_block_idx = receive();
    ascendsim_block_num = receive();
    ascendsim_subblockid = receive();
    ascendsim_subblockdim = receive();
    ascendsim_tiling_key = receive();
    operation_limit = receive();
    covered_by_a_call = receive();
    arguments = receive_arguments();
}

int main() {
    stack_base = static_cast<const char*>(__builtin_frame_address(0));
    const Kernel& kernel = kernels[kernel_number];
    kernel.invoke(kernel.function, arguments);

    start_record(END, prepare_call());
    end_record();
    flush();
    _exit(EXIT_SUCCESS);
}
