"""Which of our names a name of pyasc's stands for.

Most differ only in case and underscores. The tables hold the rest.
"""

import re
from collections.abc import Collection, Iterable

_RENAMED = {
    "bitwise_and": "And",
    "bitwise_not": "Not",
    "bitwise_or": "Or",
    "get_sys_workspace": "GetSysWorkSpacePtr",
    "quant": "AscendQuant",
    "QuantConfig": "AscendQuantConfig",
    "QuantModes": "QuantMode_t",
}

# A keyword, and the parameters that it may stand for.
_SYNONYMS = {
    "arg0": "kind platform",
    "atomic_op": "op",
    "atomic_type": "type",
    "batch_out_mode": "bmmOutMode",
    "boundary": "boundaryValue",
    "buf": "que",
    "calc_count": "calCount",
    "count": "calCount params",
    "data_type": "dtype",
    "desc": "format",
    "dst": "concat",
    "dtype": "T U",
    "enable_l1_cache": "enableL1CacheUB",
    "enhanced_params": "moreParams",
    "intri_params": "params",
    "intrinsics_limit": "intrinsicsCheck",
    "is_b_batch": "isNBatch",
    "layout": "format",
    "length": "len",
    "mask": "elemsInOneRepeat",
    "mm_cfg": "mmCFG",
    "mm_config_type_in": "configParams",
    "nd2nz_params": "padParams",
    "offset": "index vdeqOffset",
    "org_k_in": "orgKaIn",
    "pos": "position",
    "position": "pos",
    "quant_vector": "quantTensor",
    "repeat": "repeatTime",
    "repeat_params": "params",
    "repeat_times": "repeatTime",
    "scalar": "scalarValue gm",
    "scale": "vdeqScale",
    "sign_mode": "vdeqSignMode",
    "slice_list1": "params",
    "slice_list2": "moreParams",
    "soc_version": "customSocVersion",
    "src": "sorted",
    "src_base": "srcBaseAddr",
    "temp_buffer": "sharedTmpBuffer",
    "tensor": "gm biasGlobal",
    "tiling": "cubeTiling",
    "trans_mode": "hf32TransMode",
    "transpose": "isTransposeA isTransposeB",
    "vdeq": "scale",
    "vdeq_info": "offset",
}
_AFFIXES = re.compile(r"^is|(in|local|tensor)$")


def squashed(name: str) -> str:
    return name.replace("_", "").lower()


def counterpart(name: str, ours: Iterable[str]) -> str | None:
    """The call, type, method or field among `ours` that `name` stands for."""
    wanted = squashed(_RENAMED.get(name, name))
    return next((each for each in ours if squashed(each) == wanted and each[0] != "_"), None)


def parameter(keyword: str, ours: Collection[str]) -> str | None:
    """The parameter among `ours` that `keyword` stands for."""
    stem = _AFFIXES.sub("", squashed(keyword))
    candidates = [each for each in ours if squashed(each) == squashed(keyword)]
    candidates += [each for each in _SYNONYMS.get(keyword, "").split() if each in ours]
    candidates += [each for each in ours if stem and _AFFIXES.sub("", squashed(each)) == stem]
    if "param" in keyword:
        candidates += [each for each in ours if "param" in each.lower()]
    return next(iter(candidates), None)


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()
