"""firth train"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from firth.publishing import Release
from firth.store.store import Store
from firth_cli.commands.releases import print_published
from firth_cli.options import Run, add_settings, add_store, given
from firth_cli.progress import showing_progress
from firth_trainer.settings import TrainingSettings


def train_command(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "corpus",
        nargs="+",
        metavar="CORPUS",
        help="text files or folders, plain or compressed; - is standard input",
    )
    add_settings(parser, TrainingSettings)
    add_settings(parser, Release)
    add_store(parser)

    def run(arguments: Namespace) -> None:
        settings = TrainingSettings.of(given(arguments, TrainingSettings))
        release = Release.of(given(arguments, Release))
        store = Store.at(arguments.store)

        # A Path would spoil a URL, and only a cluster reads those.
        corpus = arguments.corpus if settings.ray else [*map(Path, arguments.corpus)]

        from firth_trainer import pipeline

        with showing_progress() as progress:
            reference = pipeline.run(corpus, settings, store, release, progress)
        print_published(store, reference, release, arguments.json)

    return run
