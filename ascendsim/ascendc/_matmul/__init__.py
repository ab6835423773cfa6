"""The Matmul object: a tiled product on one cube core, lowered to the basic instructions."""

from ascendsim.ascendc._matmul.client import REGIST_MATMUL_OBJ, Matmul
from ascendsim.ascendc._matmul.host import matmul_tiling
from ascendsim.ascendc._matmul.impl import MatmulImpl
from ascendsim.ascendc._matmul.tiling import TCubeTiling
from ascendsim.ascendc._matmul.types import CFG_NORM, CubeFormat, MatmulConfig, MatmulType

__all__ = [
    "CFG_NORM",
    "REGIST_MATMUL_OBJ",
    "CubeFormat",
    "Matmul",
    "MatmulConfig",
    "MatmulImpl",
    "MatmulType",
    "TCubeTiling",
    "matmul_tiling",
]
