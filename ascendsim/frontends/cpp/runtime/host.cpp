// What a host program is linked with. `cpp/host.py` serves it.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "channel.h"

namespace ascendsim {
namespace {

void on_crash(int signal, uint64_t address) {
    start_record(FAULT, 0);
    send(signal);
    send(address);
    end_record();
    flush();
    raise(signal);
}

__attribute__((constructor(101))) void start() {
    // Its output is a pipe, but should appear as it would on a terminal.
    setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
    catch_crashes(on_crash);
    atexit(flush);
}

}  // namespace

uint32_t prepare_call() { return 0; }

uint64_t fingerprint() { return 0; }

}  // namespace ascendsim
