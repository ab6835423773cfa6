import pytest

import ascendsim
from ascendsim import ascendc, cce
from ascendsim.cce._not_offered import NOT_OFFERED


@pytest.mark.parametrize(
    ("module", "name", "words"),
    [
        (ascendc, "AllReduce", "not offered"),
        (ascendc, "DataCopyPadd", "did you mean `DataCopyPad`"),
        (ascendc, "vadd", "it is in ascendsim.cce"),
        (cce, "setflag", "did you mean `set_flag`"),
        (cce, "block_idx", "get_block_idx"),
    ],
)
def test_a_missing_attribute_is_explained(module, name, words):
    assert not hasattr(module, name)
    with pytest.raises(AttributeError, match=words):
        getattr(module, name)
    with pytest.raises(ImportError, match=words):
        exec(f"from {module.__name__} import {name}")


@pytest.mark.parametrize(
    ("body", "error", "words"),
    [
        ("Hypot()", NameError, "not offered"),
        ("Dupliate()", NameError, "did you mean `Duplicate`"),
        ("vadd()", NameError, "from ascendsim.cce import vadd"),
        ("TPipe().InitBufer", AttributeError, "did you mean `InitBuffer`"),
        ("LocalTensor(half).GetBufferAddr", AttributeError, "not offered"),
    ],
)
def test_a_missing_name_in_a_kernel_is_explained(body, error, words):
    namespace = {}
    exec(f"from ascendsim.ascendc import *\ndef body(): {body}", namespace)
    with pytest.raises(error, match=words):
        ascendsim.launch(ascendsim.kernel(namespace["body"]))


def test_no_name_is_both_offered_and_not():
    offered = {*ascendc.__all__, *cce.__all__}
    offered.update(*(dir(kind) for kind in vars(ascendc).values() if isinstance(kind, type)))
    assert not offered & {name for names in NOT_OFFERED.values() for name in names.split()}
