import pytest

from ascendsim.frontends.operators.template_keys import TemplateKeys

# As the preprocessor leaves it: notation 1 is a list, and 2 is ranges and then a list.
KEYS = TemplateKeys("""
ASCENDC_TPL_ARGS_DECL(Op, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_BF16, ASCENDC_TPL_INPUT(0)),
    ASCENDC_TPL_UINT_DECL(tile, 4, 2, 2, 0, 2, 10, 11, 64U, 0x80), ASCENDC_TPL_BOOL_DECL(b, 0, 1),);
ASCENDC_TPL_SEL(
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT), ASCENDC_TPL_KERNEL_TYPE_SEL(7),
        ASCENDC_TPL_UINT_SEL(tile, 1, 11, 128), ASCENDC_TPL_BOOL_SEL(b, false, true)),
    ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_BF16),
        ASCENDC_TPL_UINT_SEL(tile, 0, 1, 0, 2), ASCENDC_TPL_BOOL_SEL(b, 1)));
""")


def key(type_code, position, flag):
    return type_code | position << 8 | flag << 12


def test_a_key_gives_the_arguments_and_the_kernel_type():
    assert KEYS.instance(key(0, 4, 0)) == (("float", "11", "0"), "MIX_AIC_1_2")
    assert KEYS.instance(key(0, 6, 1)) == (("float", "128", "1"), "MIX_AIC_1_2")
    assert KEYS.instance(key(27, 2, 1)) == (("bfloat16_t", "2", "1"), None)


def test_a_key_that_is_not_selected():
    with pytest.raises(ValueError, match=r"\(T=27, tile=2, b=0\), but no ASCENDC_TPL_ARGS_SEL"):
        KEYS.instance(key(27, 2, 0))


@pytest.mark.parametrize("stray", [key(0, 7, 0), 1 << 13])
def test_a_key_that_is_not_declared(stray):
    with pytest.raises(ValueError, match="ASCENDC_TPL_ARGS_DECL cannot give"):
        KEYS.instance(stray)
