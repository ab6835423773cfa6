"""What a vector core says to the Matmul server about one object, and what it is owed."""

from collections.abc import Callable

from ascendsim import cce
from ascendsim.ascendc._matmul.link import Link, Request
from ascendsim.ascendc._matmul.product import Product
from ascendsim.ascendc._matmul.server import ALL_OF_BLOCK, BOTH_READY_FLAG, Desk, answer_flag
from ascendsim.ascendc._matmul.setters import Change
from ascendsim.ascendc._matmul.template import Template
from ascendsim.ascendc._matmul.tiling import TCubeTiling
from ascendsim.ascendc._sync.cross_core import CrossCoreSetFlag, CrossCoreWaitFlag
from ascendsim.ascendc._tensors.tensors import LocalTensor
from ascendsim.cce import Pointer
from ascendsim.cce import _internal as internal
from ascendsim.diagnostics import Fault

# A flag holds 15 counts, so of a stream of results the 14th answer stands for all the rest.
MOST_ANSWERS = 14

Answer = Callable[[], None]
# It runs on the cube core. True keeps the server for this client.
Work = Callable[[Product, Answer], bool | None]


class Conversation:
    def __init__(self, template: Template, index: int) -> None:
        self.link = internal.core_state(Link)
        self._template, self._index = template, index
        self._changes: list[Change] = []  # that go with the next request
        self._owed = 0

    def init(self, tiling: TCubeTiling) -> None:
        self._changes = []
        self._post(lambda desk: desk.init(self._index, tiling))

    def change(self, change: Change, at_once: bool) -> None:
        def request(desk: Desk) -> None:
            change(desk[self._index])

        if at_once:
            self._post(request)
        else:
            self._changes.append(change)

    def ask(self, work: Work, answers: int = 0) -> None:
        """Post `work`, which will answer so many times."""
        index, changes, self._changes = self._index, self._changes, []
        for_both = self._template.shares_a_and_b

        def request(desk: Desk) -> bool | None:
            if for_both:
                CrossCoreWaitFlag(BOTH_READY_FLAG)
            for change in changes:
                change(desk[index])
            return work(desk[index], lambda: desk.answer(index))

        self._post(request)
        if for_both:
            CrossCoreSetFlag(ALL_OF_BLOCK, cce.PIPE_MTE3, BOTH_READY_FLAG)
        self._owed += answers

    def ask_to_finish(self, work: Work, answers: int) -> None:
        """Post work that ends the product, and with it the need for its operands."""

        def then_close(product: Product, answer: Answer) -> None:
            work(product, answer)
            product.close()

        self.ask(then_close, answers)
        self.release_operands()

    def wait(self, call: str, help: str = "") -> None:
        if not self._owed:
            message = f"{call} waits for ever: the Matmul server has nothing left to answer"
            raise Fault("deadlock", message, help)
        self._owed -= 1
        CrossCoreWaitFlag(answer_flag(self._template, self._index, cce.get_subblockid()))

    def send(self, role: str, tensor: LocalTensor) -> Pointer:
        return self.link.send(tensor, (self._index, role))

    def release_operands(self) -> None:
        for role in ("A", "B", "the bias"):
            self.link.finish_with((self._index, role))

    def _post(self, request: Request) -> None:
        if not (self._template.shares_a_and_b and cce.get_subblockid()):
            self.link.post(request)


def stream(count: int, produce: Callable[[int], object], answer: Answer) -> None:
    """Produce `count` results on the cube core, and answer as they are stored."""
    for number in range(count):
        produce(number)
        if number + 1 < MOST_ANSWERS or number + 1 == count:
            answer()
