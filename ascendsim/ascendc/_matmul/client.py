"""The parts of the vendor's Matmul library that are not simulated, and the errors that say so."""

from typing import Any, NoReturn

__all__ = ["REGIST_MATMUL_OBJ", "Matmul"]

_CLIENT_METHODS = frozenset({"SetWorkspace", "WaitIterateAll", "WaitIterateBatch"})
_OTHER_TEMPLATES = frozenset(
    {"IterateBatch", "SetBatchNum", "SetLocalWorkspace", "SetSelfDefineData", "SetUserDefInfo"}
)
_NO_SERVER = (
    "{} belongs to the client/server Matmul, in which vector cores post work to the cube core. "
    "That is not simulated: use MatmulImpl under `if ASCEND_IS_AIC:`, with "
    "`mm.Init(tiling, pipe)`, and tell the vector cores with `CrossCoreSetFlag(2, PIPE_FIX, id)`"
)


def Matmul(*types: Any, **options: Any) -> NoReturn:
    """The client/server Matmul of mixed kernels, which is not simulated. Use `MatmulImpl`.

    Pipe: none. Types: none.
    """
    raise NotImplementedError(_NO_SERVER.format("`Matmul`"))


def REGIST_MATMUL_OBJ(*arguments: Any) -> NoReturn:
    """Starts the server of the client/server Matmul, which is not simulated. Use `MatmulImpl`.

    Pipe: none. Types: none.
    """
    raise NotImplementedError(_NO_SERVER.format("`REGIST_MATMUL_OBJ`"))


def missing_method(owner: object, name: str) -> AttributeError:
    """Python adds the nearest name to the error of a misspelt one."""
    if name in _CLIENT_METHODS:
        return AttributeError(_NO_SERVER.format(f"`{name}`"))
    if name in _OTHER_TEMPLATES:
        reason = "only the Norm template is, with its operands in GM and no batches or callbacks"
        return AttributeError(f"`MatmulImpl.{name}` is not simulated: {reason}")
    return AttributeError(f"MatmulImpl has no method `{name}`", name=name, obj=owner)
