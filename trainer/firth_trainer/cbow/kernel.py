"""CBOW: the mean of a window's words learns to tell the centre word from noise.

With h the mean of C vectors v_i, the gradient for each v_i is that for h, over C. word2vec and
gensim leave out the division (Irsoy et al., 2021).
"""

from firth.arrays import Array, Floats
from firth_trainer.jit import inlined, kernel
from firth_trainer.negative_sampling import Workspace, add_from_row, add_to_row, step
from firth_trainer.simd import LANES, load, registers, store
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
    low, centre, high = span.low, span.first, span.high
    vectors, share = len(work.each_vector), 1 / (high - low - 1)
    hidden = work.hidden  # Row 0 takes the step, and row 1 keeps the mean as it was.
    sums = registers(work.each_vector)
    for position in range(low, high - 1):
        row = input_row(ids, position + (position >= centre), work, spelling)
        add_from_row(sums, inputs, row, work)
    for i in range(vectors):
        store(hidden, 0, i * LANES, sums[i] * share)
        store(hidden, 1, i * LANES, sums[i] * share)
    work.rows[0] = 0
    loss = step(hidden, 1, outputs, turn, rate, work)
    for i in range(vectors):
        sums[i] = (load(hidden, 0, i * LANES) - load(hidden, 1, i * LANES)) * share
    for position in range(low, high - 1):
        row = input_row(ids, position + (position >= centre), work, spelling)
        add_to_row(inputs, row, sums, work)
    return loss, 1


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
