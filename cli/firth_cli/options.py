"""Make command-line options from the fields of a settings class."""

import argparse
from collections.abc import Callable, Collection
from typing import Any, Literal, TypeAlias, get_args, get_origin

from pydantic import SecretStr

from firth.model import Model
from firth.settings import Settings
from firth.store.names import DEFAULT_NAME, Reference
from firth.store.store import STARTER, STARTER_NOTICE, Store
from firth_cli.output import notice

Run: TypeAlias = Callable[[argparse.Namespace], None]


def add_settings(
    parser: argparse._ActionsContainer, kind: type[Settings], skip: Collection[str] = ()
) -> None:
    """Add an option for each field that has a default. The class itself checks the values."""
    for name, field in kind.model_fields.items():
        # A secret on the command line would show in the list of processes.
        if name in skip or field.is_required() or SecretStr in get_args(field.annotation):
            continue
        flag = name.strip("_").replace("_", "-")
        details: dict[str, Any] = {"help": field.description}
        if field.annotation is bool:
            details["action"] = "store_false" if field.default else "store_true"
            if field.default:
                flag, details["help"] = f"no-{flag}", f"do not {field.description}"
        elif field.default not in (None, (), ""):
            details["help"] += f" (default: {field.default})"
        if get_origin(field.annotation) is Literal:
            details["choices"] = get_args(field.annotation)
        flags = [f"-{flag}", f"--{flag}"] if len(flag) == 1 else [f"--{flag}"]
        details["help"] = (details["help"] or "").replace("%", "%%")
        parser.add_argument(*flags, dest=name, default=argparse.SUPPRESS, **details)


def given(arguments: argparse.Namespace, kind: type[Settings]) -> dict[str, Any]:
    """Return the values that the user gave for a class's fields."""
    return {name: value for name, value in vars(arguments).items() if name in kind.model_fields}


def add_store(parser: argparse.ArgumentParser, *, json: bool = True) -> None:
    parser.add_argument("--store", help="the model store (default: FIRTH_STORE, or ./models)")
    if json:
        parser.add_argument("--json", action="store_true", help="print the result as JSON")


def add_model(parser: argparse.ArgumentParser, *, json: bool = True) -> None:
    parser.add_argument(
        "--model", default=DEFAULT_NAME, help="NAME, NAME@VERSION or NAME@ALIAS (default: default)"
    )
    add_store(parser, json=json)


def reading_store(arguments: argparse.Namespace) -> Store:
    store = Store.at(arguments.store).for_reading()
    if store is STARTER:
        notice(STARTER_NOTICE)
    return store


def open_model(arguments: argparse.Namespace) -> Model:
    return Model(reading_store(arguments), Reference.parse(arguments.model))
