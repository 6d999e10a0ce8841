"""firth import, firth export and firth evaluate"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from firth.evaluation import EvaluationSettings, Score, evaluate
from firth.formats import importing
from firth.formats.exporting import ExportSettings, export_file
from firth.formats.incoming import ImportSettings
from firth.formats.synonyms import SynonymSettings
from firth.publishing import Release
from firth.store.store import Store
from firth_cli.commands.releases import print_published
from firth_cli.options import Run, add_model, add_settings, add_store, given, open_model
from firth_cli.output import print_json, print_table
from firth_cli.progress import showing_progress


def import_command(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="plain, compressed or zipped; - is standard input"
    )
    add_settings(parser, ImportSettings)
    add_settings(parser, Release)
    add_store(parser)

    def run(arguments: Namespace) -> None:
        settings = ImportSettings.of(given(arguments, ImportSettings))
        release = Release.of(given(arguments, Release))
        store = Store.at(arguments.store)
        with showing_progress() as progress:
            reference = importing.run(arguments.file, settings, store, release, progress)
        print_published(store, reference, release, arguments.json)

    return run


def export_command(parser: ArgumentParser) -> Run:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="compressed if it ends in .gz, .bz2, .xz or .zst"
    )
    add_settings(parser, ExportSettings)
    add_settings(parser.add_argument_group("for --format synonyms"), SynonymSettings)
    add_model(parser, json=False)

    def run(arguments: Namespace) -> None:
        model, options = (
            open_model(arguments),
            given(arguments, ExportSettings) | given(arguments, SynonymSettings),
        )
        with showing_progress() as progress:
            paths = export_file(model, arguments.file, progress=progress, **options)
        print_table([path] for path in paths)

    return run


def evaluate_command(parser: ArgumentParser) -> Run:
    for flag, lines in [("--analogies", "four words"), ("--pairs", "two words and a rating")]:
        parser.add_argument(
            flag, nargs="+", action="extend", default=[], metavar="FILE", help=f"lines of {lines}"
        )
    add_settings(parser, EvaluationSettings)
    add_model(parser)

    def run(arguments: Namespace) -> None:
        model, options = open_model(arguments), given(arguments, EvaluationSettings)
        scores = evaluate(model, analogies=arguments.analogies, pairs=arguments.pairs, **options)
        if arguments.json:
            return print_json({"model": model.name, "version": model.version, "scores": scores})
        rows = [("file", "section", "measure", "score", "covered")]
        for score in scores:
            rows += [_row(score.name, section.name, section) for section in score.sections]
            rows.append(_row(score.name, "all", score))
        return print_table(rows)

    return run


def _row(file: str, section: str, score: Score) -> tuple[str, str, str, str, str]:
    value = "none" if score.value is None else f"{score.value:.4f}"
    covered = f"{score.covered:,} of {score.total:,} ({score.covered / score.total:.1%})"
    return file, section, score.measure, value, covered
