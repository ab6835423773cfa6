"""Findings are worded once, with their code in Python. This respells that code in C++."""

import re

_TYPE = r'"((?:MIX_)?AI[CV]_\w+)"'
# In order: a later rule sees what the earlier ones made.
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b([A-Z]\w+)\.([A-Z][A-Z0-9_]*)\b(?!:\d)", r"\1::\2"),
        (r"\b((?:Set|Wait)Flag)\((HardEvent::\w+), ", r"\1<\2>("),
        (r"\b(PipeBarrier)\((\w+)\)", r"\1<\2>()"),
        (r"\b(CrossCoreSetFlag)\((\d, \w+), ", r"\1<\2>("),
        (r"\b(SyncAll)\(isAIVOnly=False\)", r"\1<false>()"),
        (
            r"\b(DataCacheCleanAndInvalid)\((CacheLine::\w+), ",
            r"\1<T, \2, DcciDst::CACHELINE_OUT>(",
        ),
        (r"\b(TBuf|TQue|TQueBind|TBufPool)\((TPosition::[^()]*)\)", r"\1<\2>"),
        (r"`(\w+(?:<[^`]*>)?\([^`]*\))`", r"`\1;`"),
        (r"`pipe = TPipe\(\)`", "`TPipe pipe;`"),
        (r"`config=MatmulConfig\((\w+)=(\w+)\)`", r"a MatmulConfig with `\1 = \2`"),
        (r"\b(if ASCEND_IS_AI[CV]):", r"\1 { ... }"),
        (rf"@ascendsim\.kernel\((type={_TYPE})\)", r"\1"),
        (rf"\btype={_TYPE}", r"`KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_\1);`"),
        (_TYPE, r"KERNEL_TYPE_\1"),
        (r"\bfloat32\b", "float"),
        (r"(?<== )False\b", "false"),
        (r"(?<== )True\b", "true"),
    )
]


def in_cpp(text: str) -> str:
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return text
