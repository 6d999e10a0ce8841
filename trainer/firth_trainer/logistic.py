"""The logistic loss and its slope, on whole vectors, to about one part in a million."""

from firth_trainer.jit import inlined
from firth_trainer.simd import Lanes, ldexp, maximum

_ROUNDER = 1.5 * 2**23  # Adding this to a float32 and taking it away again rounds it.
_LOG2_E = 1.4426950408889634
_LN_2 = 0.6931471805599453


@inlined
def _exp(x: Lanes) -> Lanes:
    """For x <= 0: e^x = 2^n e^r, with a Taylor series for the small remainder r."""
    x = maximum(x, -30.0)  # Smaller results would lead to subnormal numbers, which are slow.
    n = (x * _LOG2_E + _ROUNDER) - _ROUNDER
    r = x - n * _LN_2
    square = r * r
    series = (r + 1.0) + square * ((r * (1 / 6) + 0.5) + square * (r * (1 / 120) + 1 / 24))
    return ldexp(series, n)


@inlined
def logistic_loss(margin: Lanes) -> tuple[Lanes, Lanes]:
    """Return -log s(z), and its downward slope s(-z), where s is the sigmoid of the margin z."""
    wrong = maximum(0.0, 0.0 - margin)
    small = _exp(0.0 - (wrong + wrong + margin))  # e^-|z|
    # Where z < 0, s(-z) = 1 / (1 + e^-|z|); elsewhere it is e^-|z| / (1 + e^-|z|).
    is_wrong = 0.0 - maximum(wrong * -1e30, -1.0)
    slope = maximum(is_wrong, small) / (small + 1.0)
    # -log s(z) = max(-z, 0) + log(1 + e^-|z|), and log(1 + x) = 2 artanh(x / (2 + x)).
    t = small / (small + 2.0)
    square = t * t
    return wrong + t * (2.0 + square * (2 / 3 + square * (2 / 5 + square * 0.3127))), slope
