"""The commands that manage versions."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from firth import releases
from firth.gates import Gates
from firth.publishing import Release, promote_if_good
from firth.releases import Retention
from firth.store.names import DEFAULT_NAME, Reference
from firth.store.store import Store
from firth_cli.options import Run, add_settings, add_store, given, reading_store
from firth_cli.output import notice, print_json, print_table


def print_published(store: Store, reference: Reference, release: Release, json: bool) -> None:
    manifest = store.manifest(reference)
    size = f"{manifest.words:,} words × {manifest.dim}"
    if release.promote:
        notice(f"Published {size} to {store.storage}; it is now current.")
    else:
        command = releases.promotion_command(store, reference)
        notice(f"Stored {size}. To serve it: {command}")
    if json:
        print_json(manifest.description())
    else:
        print(reference)


def _print_references(references: list[Reference], json: bool) -> None:
    print_json([*map(str, references)]) if json else print_table([r] for r in references)


def _add_name(parser: ArgumentParser, default: str | None) -> None:
    """The name may stand alone, or follow --model as in the commands that query."""
    details = f"the model (default: {default or 'all of them'})"
    parser.add_argument("name", nargs="?", metavar="NAME", default=default, help=details)
    parser.add_argument("--model", "--name", metavar="NAME", help="the same")


def _names(store: Store, arguments: Namespace) -> list[str]:
    chosen = arguments.model or arguments.name
    return [chosen] if chosen else store.models()


def models_command(parser: ArgumentParser) -> Run:
    _add_name(parser, None)
    add_store(parser)

    def run(arguments: Namespace) -> None:
        store = reading_store(arguments)
        entries = [e for name in _names(store, arguments) for e in releases.history(store, name)]
        if not entries:
            notice(f"{store.storage} holds no model.")
        print_json(entries) if arguments.json else print_table(map(_row, entries))

    return run


def _row(entry: dict[str, Any]) -> list[str]:
    reference = f"{entry['name']}@{entry['version']}"
    state = ", ".join(entry["pointers"]) or ("earlier" if entry["promoted"] else "-")
    if "error" in entry:
        return [reference, "unreadable or unfinished", "", state]
    size = f"{entry['words']:,} × {entry['dim']}"
    return [reference, size, entry["settings"].get("method", ""), state]


def promote_command(parser: ArgumentParser) -> Run:
    parser.add_argument("model", metavar="MODEL@VERSION")
    parser.add_argument("--alias", help="point this alias at it, such as canary, and not current")
    add_settings(parser, Gates)
    add_store(parser)

    def run(arguments: Namespace) -> None:
        store, reference = Store.at(arguments.store), Reference.parse(arguments.model)
        gates = Gates.of(given(arguments, Gates))
        promoted = promote_if_good(store, reference, arguments.alias, gates)
        notice(f"This version is now {arguments.alias or 'current'}:")
        _print_references([promoted], arguments.json)

    return run


def rollback_command(parser: ArgumentParser) -> Run:
    _add_name(parser, DEFAULT_NAME)
    add_store(parser)

    def run(arguments: Namespace) -> None:
        store = Store.at(arguments.store)
        earlier = releases.rollback(store, *_names(store, arguments))
        notice("This version is current again; no alias has moved:")
        _print_references([earlier], arguments.json)

    return run


def delete_command(parser: ArgumentParser) -> Run:
    parser.add_argument("model", metavar="NAME", help="a whole model, NAME@VERSION or NAME@ALIAS")
    parser.add_argument("--yes", action="store_true", help="on a terminal, do not ask first")
    add_store(parser)

    def run(arguments: Namespace) -> None:
        if arguments.model.endswith("@current"):
            parser.error("current cannot be deleted by itself; promote another version")
        store, reference = Store.at(arguments.store), Reference.parse(arguments.model)
        if reference.tag is None and sys.stdin.isatty() and not arguments.yes:
            count = len(store.check_known(reference.name))
            question = f"Delete {reference}, with its {count} version(s)? [y/N] "
            print(question, end="", file=sys.stderr, flush=True)
            if sys.stdin.readline().strip().lower() not in ("y", "yes"):
                sys.exit("Nothing was deleted.")
        deleted = releases.delete(store, reference)
        notice("Deleted:")
        _print_references(deleted, arguments.json)

    return run


def prune_command(parser: ArgumentParser) -> Run:
    _add_name(parser, None)
    add_settings(parser, Retention)
    parser.add_argument("--dry-run", action="store_true", help="only list what would be deleted")
    add_store(parser)

    def run(arguments: Namespace) -> None:
        store, retention = Store.at(arguments.store), Retention.of(given(arguments, Retention))
        pruned = [
            reference
            for name in _names(store, arguments)
            for reference in releases.prune(store, name, retention, dry_run=arguments.dry_run)
        ]
        _print_references(pruned, arguments.json)
        verb = "Would delete" if arguments.dry_run else "Deleted"
        notice(f"{verb} {len(pruned)} of the versions.")

    return run
