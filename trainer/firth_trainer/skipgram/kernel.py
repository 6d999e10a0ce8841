"""Skip-gram: each word of a window learns to tell the centre word from noise."""

from firth.arrays import Array, Floats
from firth_trainer.jit import inlined, kernel
from firth_trainer.negative_sampling import MOST_INPUTS, Workspace, step
from firth_trainer.subwords.kernel import Spelling
from firth_trainer.windows import Plan, Span, input_row, walk


@inlined
def learn_windows(
    ids: Array,
    span: Span,
    turn: int,
    inputs: Floats,
    outputs: Floats,
    rate: float,
    work: Workspace,
    spelling: Spelling | None,
) -> tuple[float, int]:
    loss, predictions = 0.0, 0
    for first in range(span.low, span.high, MOST_INPUTS):
        count = 0
        for position in range(first, min(first + MOST_INPUTS, span.high)):
            windows = 0
            for j in range(len(work.each_centre)):
                apart = abs(position - span.first - j)
                inside = int((apart != 0) & (apart <= span.reach) & (span.first + j < span.last))
                windows |= inside << j
                predictions += inside
            work.rows[count], work.windows[count] = (
                input_row(ids, position, work, spelling),
                windows,
            )
            count += int(windows != 0)
        loss += step(inputs, count, outputs, turn, rate, work)
    return loss, predictions


@kernel
def learn(
    ids: Array,
    inputs: Floats,
    outputs: Floats,
    plan: Plan,
    work: Workspace,
    spelling: Spelling | None,
) -> tuple[float, int]:
    return walk(learn_windows, ids, inputs, outputs, plan, work, spelling)
