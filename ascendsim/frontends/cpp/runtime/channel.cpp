#include "channel.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

namespace ascendsim {
namespace {

constexpr size_t BATCH_WORDS = 4096;
// A batch starts with its own length, that of its attachments, and the fingerprint.
constexpr size_t HEADER_WORDS = 3;

// Grows without the C++ library, which a core does not link.
struct Buffer {
    char* bytes = nullptr;
    size_t size = 0, capacity = 0;

    void append(const void* more, size_t count) {
        if (size + count > capacity) {
            capacity = 2 * (size + count);
            bytes = static_cast<char*>(realloc(bytes, capacity));
            if (!bytes) abort();
        }
        if (count) memcpy(bytes + size, more, count);
        size += count;
    }
    void append(const char* text) { append(text, strlen(text)); }
};

// Text and other runs of bytes are attached, in order, after the words.
struct Message {
    Buffer words, attachments;

    void clear() { words.size = attachments.size = 0; }
    size_t size() const { return words.size + attachments.size; }
};

Message batch;
// Reading an operand may itself be a scalar load, whose record then goes first.
constexpr size_t MAX_DRAFTS = 4;
Message drafts[MAX_DRAFTS];
size_t open_drafts = 0;
Buffer description;
bool describing = false;
uint32_t calls = FIRST_CALL, handles = 0;
char answers[4096];
size_t answered = 0, taken = 0;
pthread_mutex_t in_call = PTHREAD_MUTEX_INITIALIZER;  // a host program may have threads
void (*crash_handler)(int, uint64_t) = nullptr;

int line() {
    static int descriptor = -1;
    if (descriptor < 0) {
        const char* number = getenv("ASCENDSIM_CHANNEL");
        if (!number) abort();
        descriptor = atoi(number);
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    return descriptor;
}

void write_all(const void* start, size_t size) {
    for (auto* next = static_cast<const char*>(start); size;) {
        ssize_t written = write(line(), next, size);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) _exit(EXIT_FAILURE);
        next += written;
        size -= written;
    }
}

size_t read_some(void* start, size_t size) {
    for (;;) {
        ssize_t count = read(line(), start, size);
        if (count > 0) return count;
        if (count == 0 || errno != EINTR) _exit(EXIT_FAILURE);  // Python has gone
    }
}

void send_batch(uint64_t state) {
    auto& [words, attachments] = batch;
    const uint64_t header[HEADER_WORDS] = {words.size - sizeof header, attachments.size, state};
    memcpy(words.bytes, header, sizeof header);
    write_all(words.bytes, words.size);
    write_all(attachments.bytes, attachments.size);
    batch.clear();
}

}  // namespace

void start_description(const Call& call) {
    pthread_mutex_lock(&in_call);
    describing = true;
    description.size = 0;
    const char* parts[] = {call.target, "|", call.keywords, "|"};
    for (const char* part : parts) description.append(part);
}

void describe(const char* kind, const char* name) {
    if (!describing) return;
    const char* parts[] = {kind, " ", name ? name : "", " "};
    for (const char* part : parts) description.append(part);
}

void end_description(Call& call) {
    describing = false;
    call.code = calls++;
    start_record(DESCRIPTION, 0);
    send_bytes(description.bytes, description.size);
    end_record();
    end_call();
}

bool is_describing() { return describing; }

void start_record(Code code, uint32_t site) {
    if (open_drafts == MAX_DRAFTS) abort();
    drafts[open_drafts++].clear();
    send(code);
    send(site);
}

void start_record(const Call& call) {
    pthread_mutex_lock(&in_call);
    start_record(static_cast<Code>(call.code), prepare_call());
}

void send(uint64_t word) {
    if (!describing) drafts[open_drafts - 1].words.append(&word, sizeof word);
}

void send_bytes(const void* bytes, size_t size) {
    if (describing) return;
    send(size);
    drafts[open_drafts - 1].attachments.append(bytes, size);
}

void end_record() {
    const auto& [words, attachments] = drafts[--open_drafts];
    const uint64_t header[HEADER_WORDS] = {};
    if (!batch.size()) batch.words.append(header, sizeof header);
    batch.words.append(words.bytes, words.size);
    batch.attachments.append(attachments.bytes, attachments.size);
    if (batch.size() >= BATCH_WORDS * sizeof(uint64_t)) flush();
}

void end_call() { pthread_mutex_unlock(&in_call); }

void abandon_record() {
    describing = false;
    open_drafts = 0;
}

void flush() {
    if (batch.size()) send_batch(0);
}

void receive_bytes(void* bytes, size_t size) {
    if (batch.size()) send_batch(fingerprint());
    for (auto* next = static_cast<char*>(bytes); size;) {
        if (taken == answered) {
            answered = read_some(answers, sizeof answers);
            taken = 0;
        }
        size_t count = size < answered - taken ? size : answered - taken;
        memcpy(next, answers + taken, count);
        taken += count;
        next += count;
        size -= count;
    }
}

uint64_t receive() {
    uint64_t word;
    receive_bytes(&word, sizeof word);
    return word;
}

uint32_t next_handle() { return ++handles; }

void catch_crashes(void (*handler)(int signal, uint64_t address)) {
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    static char spare_stack[1 << 17];
    stack_t stack = {};
    stack.ss_sp = spare_stack;
    stack.ss_size = sizeof spare_stack;
    sigaltstack(&stack, nullptr);

    crash_handler = handler;
    struct sigaction action = {};
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
    action.sa_sigaction = [](int signal, siginfo_t* info, void*) {
        abandon_record();
        crash_handler(signal, reinterpret_cast<uint64_t>(info->si_addr));
    };
    const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
    for (int signal : crashes) sigaction(signal, &action, nullptr);
}

}  // namespace ascendsim

// Only their presence in compiled code matters.
extern "C" {
void ascendsim_uses_aic() {}
void ascendsim_uses_aiv() {}
void ascendsim_uses_sync() {}
void ascendsim_kernel(const char*, void (*)(void*, char**)) {}
void ascendsim_task_type(bool, uint64_t, int) {}
void ascendsim_has_qualifier() {}
void ascendsim_system_workspace(const char*) {}

int64_t ascendsim_block_idx, ascendsim_block_num, ascendsim_subblockid, ascendsim_subblockdim;
uint64_t ascendsim_tiling_key;
}
