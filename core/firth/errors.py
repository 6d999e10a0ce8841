"""The errors that Firth raises on purpose, and their form as RFC 9457 problem documents."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

from pydantic import ValidationError


class FirthError(Exception):
    """A failure whose message names the cause and the way out."""

    status: ClassVar[int] = 500
    code: ClassVar[str] = "error"

    def __init__(self, detail: str, **members: Any) -> None:
        super().__init__(detail)
        self.detail = detail
        self.members = members

    def __str__(self) -> str:
        return self.detail  # KeyError would put it in quotes.

    def problem(self) -> dict[str, Any]:
        return {
            "type": f"urn:firth:{self.code}",
            "title": self.code.replace("-", " ").capitalize(),
            "status": self.status,
            "detail": self.detail,
            **self.members,
        }


class InvalidInputError(FirthError, ValueError):
    """A value, setting or file cannot be used as it is."""

    status = 422
    code = "invalid-input"


class UnknownWordError(FirthError, KeyError):
    """The model has no vector for a word."""

    status = 404
    code = "unknown-word"

    @classmethod
    def of(cls, word: str, suggestions: list[str], others: Sequence[str] = ()) -> Self:
        """`others` are the query's further unknown words, so that all can be mended at once."""
        hint = f" Did you mean {' or '.join(map(quoted, suggestions[:3]))}?" if suggestions else ""
        if others:
            more = f" and {len(others) - 20:,} more" if len(others) > 20 else ""
            hint += f" It also lacks {', '.join(map(quoted, others[:20]))}{more}."
        return cls(
            f"The model has no word {quoted(word)}.{hint}", word=word, suggestions=suggestions
        )

    @property
    def word(self) -> str:
        return str(self.members["word"])

    @property
    def suggestions(self) -> list[str]:
        return list(self.members["suggestions"])


class UnknownModelError(FirthError, LookupError):
    """The store has no such model, version or alias."""

    status = 404
    code = "unknown-model"


class UnknownListError(FirthError, LookupError):
    """The store has no such word list."""

    status = 404
    code = "unknown-list"


class UnauthorizedError(FirthError):
    """The request lacks the right bearer token."""

    status = 401
    code = "unauthorized"


class ForbiddenError(FirthError):
    """The route is switched off."""

    status = 403
    code = "forbidden"


class TooLargeError(FirthError):
    """The request's body is past the limit."""

    status = 413
    code = "too-large"


class UnavailableError(FirthError):
    """The service is overloaded, not ready or out of reach; trying again may work."""

    status = 503
    code = "unavailable"


class StoreError(UnavailableError):
    """The store cannot be read or written, or what it holds is damaged."""

    code = "store-failure"


class NotPromotedError(FirthError):
    """A version is in the store, but a check kept it from becoming current."""

    code = "not-promoted"


def error_from(problem: dict[str, Any]) -> FirthError:
    """Turn a problem document back into the error that it was made from."""
    known: list[type[FirthError]] = [*FirthError.__subclasses__(), StoreError]
    kinds = {f"urn:firth:{kind.code}": kind for kind in known}
    members = {key: problem[key] for key in problem.keys() - {"type", "title", "status", "detail"}}
    return kinds.get(problem.get("type", ""), FirthError)(problem.get("detail", ""), **members)


def quoted(text: object) -> str:
    """Show a user's value in a message: escaped, and cut if it is long."""
    shown = repr(text)
    return shown if len(shown) <= 80 else f"{shown[:76]}...{shown[-1]}"


def at_capacity() -> UnavailableError:
    return UnavailableError("The service is at capacity. Try again shortly.")


def unknown_model(name: str, names: Sequence[str]) -> UnknownModelError:
    advice = f"Choose one of: {', '.join(names)}." if names else "Publish one with `firth train`."
    return UnknownModelError(f"There is no model {quoted(name)}. {advice}", models=list(names))


def invalid_values(error: ValidationError) -> InvalidInputError:
    """Restate pydantic's findings as one line that names each value."""
    findings = []
    for finding in error.errors(include_url=False)[:3]:
        place = ".".join(map(str, finding["loc"]))[:80]
        message = finding["msg"].removeprefix("Value error, ")
        if isinstance(finding["input"], str | int | float):
            message += f" (got {quoted(finding['input'])})"
        findings.append(f"{place}: {message}" if place else message)
    return InvalidInputError("; ".join(findings) + ".")
