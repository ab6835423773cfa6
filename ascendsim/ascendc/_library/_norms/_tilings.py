"""The tilings of the norms. Programs copy them as bytes, so the order of fields is fixed."""

from attrs import define

from ascendsim.prototypes import cpp_struct
from ascendsim.prototypes.c import plain_float32, plain_uint32

__all__ = [
    "BatchNormTiling",
    "DeepNormTiling",
    "GroupNormTiling",
    "LayerNormGradBetaTiling",
    "LayerNormGradTiling",
    "LayerNormSeparateTiling",
    "LayerNormTiling",
    "RmsNormTiling",
]


@cpp_struct(tiling=True)
@define
class LayerNormTiling:
    """For `LayerNorm` of [B, S, H]. Sizes and positions count floats."""

    bLength: plain_uint32 = 0
    sLength: plain_uint32 = 0
    hLength: plain_uint32 = 0
    originalHLength: plain_uint32 = 0
    inputXSize: plain_uint32 = 0
    meanVarSize: plain_uint32 = 0
    numberOfTmpBuf: plain_uint32 = 0
    meanTmpTensorPos: plain_uint32 = 0
    meanTmpTensorSize: plain_uint32 = 0
    varianceTmpTensorPos: plain_uint32 = 0
    varianceTmpTensorSize: plain_uint32 = 0
    tmpBufSize: plain_uint32 = 0
    oneTmpSize: plain_uint32 = 0
    firstTmpStartPos: plain_uint32 = 0
    secondTmpStartPos: plain_uint32 = 0
    thirdTmpStartPos: plain_uint32 = 0
    loopRound: plain_uint32 = 0
    inputRoundSize: plain_uint32 = 0
    inputTailSize: plain_uint32 = 0
    inputTailPos: plain_uint32 = 0
    meanVarRoundSize: plain_uint32 = 0
    meanVarTailSize: plain_uint32 = 0
    meanVarTailPos: plain_uint32 = 0
    bshCurLength: plain_uint32 = 0
    bsCurLength: plain_uint32 = 0
    lastDimValueBack: plain_float32 = 0.0


@cpp_struct(tiling=True)
@define
class DeepNormTiling(LayerNormTiling):
    """For `DeepNorm`, with the fields of `LayerNormTiling`."""


@cpp_struct(tiling=True)
@define
class LayerNormSeparateTiling:
    """For `LayerNorm` of [A, R]. Sizes and positions count floats."""

    aLength: plain_uint32 = 0
    rLength: plain_uint32 = 0
    halfAddRepeatTimes: plain_uint32 = 0
    rHeadLength: plain_uint32 = 0
    k2Rec: plain_float32 = 0.0
    k2RRec: plain_float32 = 0.0
    inputXSize: plain_uint32 = 0
    meanVarSize: plain_uint32 = 0
    numberOfTmpBuf: plain_uint32 = 0
    varianceTmpTensorPos: plain_uint32 = 0
    varianceTmpTensorSize: plain_uint32 = 0
    tmpBufSize: plain_uint32 = 0
    oneTmpSize: plain_uint32 = 0
    firstTmpStartPos: plain_uint32 = 0
    secondTmpStartPos: plain_uint32 = 0
    thirdTmpStartPos: plain_uint32 = 0
    loopRound: plain_uint32 = 0
    inputRoundSize: plain_uint32 = 0
    inputTailSize: plain_uint32 = 0
    inputTailPos: plain_uint32 = 0
    meanVarRoundSize: plain_uint32 = 0
    meanVarTailSize: plain_uint32 = 0
    meanVarTailPos: plain_uint32 = 0
    arCurLength: plain_uint32 = 0
    aCurLength: plain_uint32 = 0
    rValueBack: plain_float32 = 0.0


@cpp_struct(tiling=True)
@define
class RmsNormTiling:
    """For `RmsNorm` of [B, S, H]."""

    bLength: plain_uint32 = 0
    sLength: plain_uint32 = 0
    hLength: plain_uint32 = 0
    originalHLength: plain_uint32 = 0
    reciprocalOfHLength: plain_float32 = 0.0
    mainBshLength: plain_uint32 = 0
    mainBsLength: plain_uint32 = 0
    mainBsLengthAlign: plain_uint32 = 0
    loopRound: plain_uint32 = 0
    inputTailPos: plain_uint32 = 0
    tailBshLength: plain_uint32 = 0
    tailBsLength: plain_uint32 = 0


@cpp_struct(tiling=True)
@define
class GroupNormTiling:
    """For `GroupNorm` of [N, C, H, W], in `g` groups of `d` channels."""

    n: plain_uint32 = 0
    c: plain_uint32 = 0
    hw: plain_uint32 = 0
    g: plain_uint32 = 0
    d: plain_uint32 = 0
    hwAlignSize: plain_uint32 = 0
    dhwAlignSize: plain_uint32 = 0
    inputXSize: plain_uint32 = 0
    meanVarSize: plain_uint32 = 0
    numberOfTmpBuf: plain_uint32 = 0
    meanTmpTensorPos: plain_uint32 = 0
    meanTmpTensorSize: plain_uint32 = 0
    varianceTmpTensorPos: plain_uint32 = 0
    varianceTmpTensorSize: plain_uint32 = 0
    tmpBufSize: plain_uint32 = 0
    oneTmpSize: plain_uint32 = 0
    firstTmpStartPos: plain_uint32 = 0
    secondTmpStartPos: plain_uint32 = 0
    thirdTmpStartPos: plain_uint32 = 0
    loopRound: plain_uint32 = 0
    inputRoundSize: plain_uint32 = 0
    inputTailSize: plain_uint32 = 0
    inputTailPos: plain_uint32 = 0
    meanVarRoundSize: plain_uint32 = 0
    meanVarTailSize: plain_uint32 = 0
    meanVarTailPos: plain_uint32 = 0
    bshCurLength: plain_uint32 = 0
    bsCurLength: plain_uint32 = 0
    factor: plain_float32 = 0.0
    smallShape: bool = False


@cpp_struct(tiling=True)
@define
class BatchNormTiling:
    """For `BatchNorm` of [B, S, H]."""

    originalBLength: plain_uint32 = 0
    meanVarSize: plain_uint32 = 0
    meanTmpTensorPos: plain_uint32 = 0
    varianceTmpTensorPos: plain_uint32 = 0
    tmpBufSize: plain_uint32 = 0
    oneTmpSize: plain_uint32 = 0
    firstTmpStartPos: plain_uint32 = 0
    secondTmpStartPos: plain_uint32 = 0
    thirdTmpStartPos: plain_uint32 = 0
    loopRound: plain_uint32 = 0
    inputTailSize: plain_uint32 = 0
    inputTailPos: plain_uint32 = 0
    meanVarTailSize: plain_uint32 = 0
    meanVarTailPos: plain_uint32 = 0
    bshCurLength: plain_uint32 = 0
    shCurLength: plain_uint32 = 0
    firstDimValueBack: plain_float32 = 0.0
    castHalfRepStride: plain_uint32 = 0
    shCurLengthBlockNum: plain_uint32 = 0
    castHalfOutRepStride: plain_uint32 = 0


@cpp_struct(tiling=True)
@define
class LayerNormGradTiling:
    """For `LayerNormGrad`. The last two fields are the bits of floats."""

    stackBufferSize: plain_uint32 = 0
    bLength: plain_uint32 = 0
    sLength: plain_uint32 = 0
    hLength: plain_uint32 = 0
    originalHLength: plain_uint32 = 0
    oneCalSize: plain_uint32 = 0
    nohCalSize: plain_uint32 = 0
    loopNum: plain_uint32 = 0
    tailSize: plain_uint32 = 0
    nohTailSize: plain_uint32 = 0
    tmpTensorBSHPos: plain_uint32 = 0
    tmpTensorBSHSize: plain_uint32 = 0
    pdVarTensorPos: plain_uint32 = 0
    pdVarTensorSize: plain_uint32 = 0
    pdMeanTensorPos: plain_uint32 = 0
    pdMeanTensorSize: plain_uint32 = 0
    x1TensorPos: plain_uint32 = 0
    x1TensorSize: plain_uint32 = 0
    x2TensorPos: plain_uint32 = 0
    x2TensorSize: plain_uint32 = 0
    x3TensorPos: plain_uint32 = 0
    x3TensorSize: plain_uint32 = 0
    tmpTensorPos: plain_uint32 = 0
    tmpTensorSize: plain_uint32 = 0
    tmpTensor1Pos: plain_uint32 = 0
    tmpTensor1Size: plain_uint32 = 0
    tmpTensor2Pos: plain_uint32 = 0
    tmpTensor2Size: plain_uint32 = 0
    lastDimValueBack: plain_uint32 = 0
    lastDimValueBackMulTwo: plain_uint32 = 0


@cpp_struct(tiling=True)
@define
class LayerNormGradBetaTiling:
    """For `LayerNormGradBeta`."""

    stackBufferSize: plain_uint32 = 0
    bLength: plain_uint32 = 0
    sLength: plain_uint32 = 0
    hLength: plain_uint32 = 0
    originalHLength: plain_uint32 = 0
    bshLength: plain_uint32 = 0
    bsLength: plain_uint32 = 0
    oneCalSize: plain_uint32 = 0
    numberOfTmpBuf: plain_uint32 = 0
    loopRound: plain_uint32 = 0
    inputTailSize: plain_uint32 = 0
    inputTailPos: plain_uint32 = 0
    bsTailSize: plain_uint32 = 0
    bshCurLength: plain_uint32 = 0
    bsCurLength: plain_uint32 = 0
    gammaTempTensorPos: plain_uint32 = 0
    betaTempTensorPos: plain_uint32 = 0
    inputDyTmpTensorPos: plain_uint32 = 0
    resForGammaTmpTensorPos: plain_uint32 = 0
    reserved: plain_uint32 = 0
