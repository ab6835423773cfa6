// This process's end of its line to Python. `cpp/channel.py` is the other.
#pragma once

#include "ascendsim/wire.h"
#include "ascendsim/entry.h"
#include "ascendsim/local_pointers.h"

namespace ascendsim {

// The records that the runtime sends itself. Those of described calls are numbered after them.
enum Code : uint32_t { DESCRIPTION, SITE, ARITHMETIC, LOAD, STORE, FAULT, END, FIRST_CALL };

void start_record(Code code, uint32_t site);
// Drop a record that a crash has interrupted.
void abandon_record();
void flush();

// What differs between a core and the host.
uint32_t prepare_call();  // gives its site
uint64_t fingerprint();   // of the process's state, sent whenever it waits for an answer

// Run `handler` on a stack of its own for each signal that means a crash.
void catch_crashes(void (*handler)(int signal, uint64_t address));

}  // namespace ascendsim
