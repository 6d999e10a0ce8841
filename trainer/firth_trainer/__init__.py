"""Training: `firth_trainer.train(text)` learns word vectors and publishes them."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from firth_trainer.pipeline import train

__all__ = ["train"]


def __getattr__(name: str) -> Any:
    """Import Numba only for those who train."""
    if name == "train":
        from firth_trainer.pipeline import train

        return train
    raise AttributeError(name)
