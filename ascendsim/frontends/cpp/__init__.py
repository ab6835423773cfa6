"""The C++ front end.

A kernel's source is compiled for the host, against the headers in `include/`, and each core runs
it as a child process that plays the scalar unit. Every call is forwarded to its Python function.
A program's own `main` is one more child, whose ACL calls are served likewise.

    building   toolchain, cache, headers, source, ir, debug_info, instrumentation, kernels, device
    running    channel, operands, calls, addresses, player, module, arguments
    programs   host, program, acl
"""
