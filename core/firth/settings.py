"""The base of every group of values that a user gives: frozen, bounded and strict about names."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from firth.errors import invalid_values


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def of(cls, values: Any) -> Self:
        """Check a mapping of values, and raise InvalidInputError for any that are wrong."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise invalid_values(error) from None
