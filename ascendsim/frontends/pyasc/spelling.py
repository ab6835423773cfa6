"""Respells what findings say of Ascend C calls as pyasc has them."""

import re
from functools import cache

from ascendsim import ascendc
from ascendsim.frontends.pyasc import names
from ascendsim.frontends.pyasc.language import ADV, LANGUAGE

_IRREGULAR = {"EnQue": "enque", "DeQue": "deque", "GetTPipePtr": "get_tpipe_ptr"}
_OWNERS = (ascendc.TPipe, ascendc.TQue, ascendc.TBuf, ascendc.LocalTensor, ascendc.GlobalTensor)
_TYPE = r'"((?:MIX_)?AI[CV]_\w+)"'
# In order: a later rule sees what the earlier ones made.
_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\bCrossCoreSetFlag\((\d), (\w+), (\d+)\)", r"CrossCoreSetFlag(\3, \1, \2)"),
        (r"\bCrossCoreWaitFlag\((\d+)\)", r"CrossCoreWaitFlag(\1, 0, PIPE_S)"),
        (r"\bEVENT_ID(\d)\b", r"\1"),
        (r"\bREGIST_MATMUL_OBJ\b", "asc.adv.register_matmul"),
        (r"`ASCENDC_CUBE_ONLY`", "`matmul_cube_only=True`"),
        (r"\bASCEND_IS_AI([CV])\b", lambda match: f"asc.ascend_is_ai{match[1].lower()}()"),
        (r"(?<=[(,] )(PIPE_[A-Z0-9]+)\b|(?<=\()(PIPE_[A-Z0-9]+)\b", r"asc.PipeID.\1\2"),
        (r"(?<![\w.])(HardEvent|TPosition|CacheLine|RoundMode)\.(?=[A-Z])", r"asc.\1."),
        (r"(?<![\w.])(TPipe|TQue|TBuf)\(", r"asc.\1("),
        (r"@ascendsim\.kernel\b", "@asc.jit"),
        (rf"\btype={_TYPE}", r"kernel_type=KernelType.\1"),
        (r"`sharedTmpBuffer`", "the temporary buffer"),
        (r"\bisAIVOnly\b", "is_aiv_only"),
        (r"\b(u?int\d+)_t\b", r"\1"),
    )
]
# A word of one hump, such as Add, is a call only where it is used as one, or opens a message.
_NAME = r"[A-Z][a-z0-9]*[A-Z]\w*(?![\w.])|[A-Z][a-z0-9]+(?=[(:])|^[A-Z][a-z0-9]+\b"
_CALL = re.compile(rf"(?<!\w)(\.?)({_NAME})(\(?)")


@cache
def _spellings() -> tuple[dict[str, str], dict[str, str]]:
    """pyasc's names for our functions, and for our methods."""
    ours = [
        name for name in vars(ascendc)["__all__"] if not isinstance(getattr(ascendc, name), type)
    ]
    functions = {
        found: f"{module}.{name}"
        for module, offered in (("asc.adv", ADV), ("asc", LANGUAGE))
        for name in offered
        if name.islower() and (found := names.counterpart(name, ours))
    }
    methods = (name for owner in (*_OWNERS, ascendc.Matmul) for name in dir(owner))
    return functions, {name: names.snake_case(name) for name in methods} | _IRREGULAR


def _respelt(match: re.Match[str]) -> str:
    dot, name, bracket = match.groups()
    functions, methods = _spellings()
    if name in functions and not dot:
        spelt = functions[name]
        return f"{spelt}(" if bracket else spelt.rpartition(".")[2]
    return f"{dot}{methods.get(name, name)}{bracket}"


def in_pyasc(text: str) -> str:
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return _CALL.sub(_respelt, text)
