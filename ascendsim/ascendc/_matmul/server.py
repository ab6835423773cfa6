"""The Matmul server: the loop in which a cube core does what its vector cores ask."""

from collections import deque
from collections.abc import Sequence

from ascendsim import cce
from ascendsim.ascendc._matmul.product import Product
from ascendsim.ascendc._matmul.template import Template
from ascendsim.ascendc._matmul.tiling import TCubeTiling
from ascendsim.ascendc._resources.pipe import TPipe
from ascendsim.ascendc._sync.cross_core import CrossCoreSetFlag
from ascendsim.cce import _internal as internal

# Cross-core flags. Those below twice the number of objects carry the answers.
BOTH_READY_FLAG, STARTED_FLAG = 9, 15
ALL_OF_BLOCK = 2  # the mode that joins a cube core and its vector cores

_FIRST_HELP = (
    "every vector core must reach REGIST_MATMUL_OBJ, even one without work, "
    "and the cube core runs nothing that follows it"
)
_KEPT_HELP = (
    "from Iterate until End the server hears one vector core only: "
    "call End before waiting for the other"
)


def answer_flag(template: Template, index: int, sub_block: int) -> int:
    """The cross-core flag by which a client learns that its object's results are stored."""
    if template.config.enableMixDualMaster:
        return index
    return 2 * index + (0 if template.shares_a_and_b else sub_block)


class Desk:
    """The server's side of one client: a product for each of its objects."""

    def __init__(self, pipe: TPipe, templates: Sequence[Template], sub_block: int) -> None:
        self._pipe, self._templates, self._sub_block = pipe, templates, sub_block
        self._products: dict[int, Product] = {}
        for index, template in enumerate(templates):
            if not template.shares_a_and_b:
                internal.address_flag(answer_flag(template, index, sub_block), sub_block)

    def __getitem__(self, index: int) -> Product:
        return self._products[index]

    def init(self, index: int, tiling: TCubeTiling) -> None:
        self._products[index] = Product(self._templates[index], tiling, self._pipe, self._sub_block)

    def answer(self, index: int) -> None:
        flag_id = answer_flag(self._templates[index], index, self._sub_block)
        CrossCoreSetFlag(ALL_OF_BLOCK, cce.PIPE_FIX, flag_id)

    def acknowledge(self) -> None:
        """Tell the client once all that it has sent has been read."""
        internal.post(cce.PIPE_MTE2, None, self._sub_block)


def serve(pipe: TPipe, objects: Sequence[tuple[Template, TCubeTiling | None]]) -> None:
    """Take requests from the vector cores in turn, until each has left."""
    CrossCoreSetFlag(ALL_OF_BLOCK, cce.PIPE_MTE3, STARTED_FLAG)
    templates = [template for template, _ in objects]
    desks = [Desk(pipe, templates, client) for client in range(internal.partner_count())]
    for desk in desks:
        for index, (_, tiling) in enumerate(objects):
            if tiling is not None:
                desk.init(index, tiling)
    clients, kept = deque(range(len(desks))), False
    while clients:
        heard, help = ([clients[0]], _KEPT_HELP) if kept else (clients, _FIRST_HELP)
        client, request, site = internal.receive(heard, "a Matmul request", help)
        with internal.on_behalf_of(site):
            # The message is read from GM past the data cache, and cleared again.
            internal.spend("dcci")
            internal.spend("gm_miss")
            kept = request is not None and bool(request(desks[client]))
            internal.spend("dcci")
        clients.remove(client)
        if request is not None:
            clients.insert(0 if kept else len(clients), client)
