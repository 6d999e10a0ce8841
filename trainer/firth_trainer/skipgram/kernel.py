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
    loss, predictions, centres = 0.0, 0, span.last - span.first
    for first in range(span.low, span.high, MOST_INPUTS):
        count = 0
        for position in range(first, min(first + MOST_INPUTS, span.high)):
            # It is in the windows of the centres in range(low, high), but not in its own.
            offset = position - span.first
            low, high = max(offset - span.reach, 0), min(offset + span.reach + 1, centres)
            is_centre = int(low <= offset) & int(offset < high)
            windows = (1 << high) - (1 << low) - (is_centre << (offset & 31))
            predictions += high - low - is_centre
            work.rows[count] = input_row(ids, position, work, spelling)
            work.windows[count] = windows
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
