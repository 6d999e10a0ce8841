"""Skip-gram: each word of a window learns to tell the centre word from noise."""

from firth.arrays import Array, Floats
from firth_trainer.jit import inlined, kernel
from firth_trainer.negative_sampling import MOST_INPUTS, Workspace, step
from firth_trainer.subwords.kernel import Spelling
from firth_trainer.windows import Plan, input_row, walk


@inlined
def learn_window(
    ids: Array,
    low: int,
    centre: int,
    high: int,
    inputs: Floats,
    outputs: Floats,
    rate: float,
    work: Workspace,
    spelling: Spelling | None,
) -> tuple[float, int]:
    loss = 0.0
    for first in range(low, high - 1, MOST_INPUTS):
        count = min(high - 1 - first, MOST_INPUTS)
        for i in range(count):
            work.rows[i] = input_row(ids, first + i + (first + i >= centre), work, spelling)
        loss += step(inputs, count, outputs, centre, rate, work)
    return loss, high - low - 1


@kernel
def learn(
    ids: Array,
    inputs: Floats,
    outputs: Floats,
    plan: Plan,
    work: Workspace,
    spelling: Spelling | None,
) -> tuple[float, int]:
    return walk(learn_window, ids, inputs, outputs, plan, work, spelling)
