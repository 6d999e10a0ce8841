"""Follow a descent to its end, and stop it if it diverges."""

from collections.abc import Iterable
from typing import NamedTuple

from firth.errors import InvalidInputError
from firth.progress import Progress, Step
from firth_trainer.settings import TrainingSettings

RECORDED_EPOCHS = 100


class Outcome(NamedTuple):
    """A job's share of an epoch, and its loss summed over its predictions."""

    done: int
    loss: float
    predictions: int

    @classmethod
    def of_all(cls, outcomes: Iterable["Outcome"]) -> "Outcome":
        return cls(*map(sum, zip((0, 0.0, 0), *outcomes, strict=True)))


class Course(NamedTuple):
    """An epoch has `length` units of work, which stand for `words` of text."""

    length: int
    words: int
    first_loss: float
    """The most that the loss can be before any step."""


def watch(
    outcomes: Iterable[Outcome], course: Course, settings: TrainingSettings, progress: Progress
) -> list[float]:
    """Return the last epochs' mean losses."""
    (length, words, first), epochs = course, settings.epochs or 1
    losses: list[float] = []
    done, loss, predictions = 0, 0.0, 0
    for outcome in outcomes:
        epoch = done // length + 1
        done += outcome.done
        loss += outcome.loss
        predictions += outcome.predictions
        if not loss <= 10 * first * predictions:
            raise _diverged(settings, epoch, loss / predictions)
        progress(Step("Training", done, length * epochs, words * done // length))
        if done % length == 0 and predictions:
            losses.append(round(loss / predictions, 6))
            progress(f"Epoch {epoch} of {epochs}: loss {losses[-1]:.4f}")
            loss, predictions = 0.0, 0
    if not losses:
        raise InvalidInputError("Subsampling left no pairs to learn from. Raise --sample.")
    if losses[-1] > 1.1 * first:
        raise _diverged(settings, epochs, losses[-1])
    return losses[-RECORDED_EPOCHS:]


def _diverged(settings: TrainingSettings, epoch: int, loss: float) -> InvalidInputError:
    return InvalidInputError(
        f"Training diverged in epoch {epoch} (the loss reached {loss:.3g}), and nothing was "
        f"published. Lower --learning-rate, which is {settings.learning_rate:g}."
    )
