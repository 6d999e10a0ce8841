"""The commands that manage versions."""

import sys
from argparse import ArgumentParser, Namespace

from firth import releases
from firth.publishing import Release
from firth.store.names import Reference
from firth.store.store import Store
from firth_cli.options import Run, add_store
from firth_cli.output import print_json


def print_published(store: Store, reference: Reference, release: Release, json: bool) -> None:
    manifest = store.manifest(reference)
    size = f"{manifest.words:,} words × {manifest.dim}"
    if release.promote:
        print(f"Published {size} to {store.storage}; it is now current.", file=sys.stderr)
    else:
        command = releases.promotion_command(store, reference)
        print(f"Stored {size}. To serve it: {command}", file=sys.stderr)
    if json:
        print_json(manifest.description())
    else:
        print(reference)


def promote_command(parser: ArgumentParser) -> Run:
    parser.add_argument("model", metavar="MODEL@VERSION")
    add_store(parser, json=False)

    def run(arguments: Namespace) -> None:
        print(releases.promote(Store.at(arguments.store), Reference.parse(arguments.model)))

    return run
