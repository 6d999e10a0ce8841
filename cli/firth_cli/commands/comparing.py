"""firth diff"""

from argparse import ArgumentParser, Namespace

from firth.comparing import DiffSettings, compare
from firth.snapshot import Snapshot
from firth.store.names import Reference
from firth_cli.options import Run, add_settings, add_store, given, reading_store
from firth_cli.output import print_json, print_table, shown


def diff_command(parser: ArgumentParser) -> Run:
    parser.add_argument("models", nargs=2, metavar="MODEL", help="the old one, then the new one")
    add_settings(parser, DiffSettings)
    add_store(parser)

    def run(arguments: Namespace) -> None:
        store, settings = reading_store(arguments), DiffSettings.of(given(arguments, DiffSettings))
        old, new = (Snapshot.load(store, Reference.parse(model)) for model in arguments.models)
        difference = compare(old.embeddings, new.embeddings, settings)
        if arguments.json:
            return print_json(difference)
        print(f"Shared words: {difference.shared:,}")
        for label, words in (("Added", difference.added), ("Lost", difference.lost)):
            some = f" ({', '.join(map(shown, words[: settings.k]))})" if words else ""
            print(f"{label}: {len(words):,}{some}")
        if difference.overlap is not None:
            print(f"Overlap of the ten nearest words: {difference.overlap:.3f}")
            print(f"Mean cosine after alignment: {difference.mean_cosine:.3f}")
            print("Moved most, by that cosine:")
            print_table(difference.moved)
        return None

    return run
