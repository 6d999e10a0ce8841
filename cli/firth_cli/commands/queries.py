"""The commands that ask a model one question."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable

from firth.queries.base import Answer, Query
from firth.queries.lookups import SimilarityQuery, VectorQuery
from firth.queries.neighbors import AnalogyQuery, NeighborsQuery
from firth_cli.options import Run, add_model, add_settings, given, open_model
from firth_cli.output import print_json, print_table, shown


def _command(kind: type[Query], show: Callable[[Answer], None]) -> Callable[[ArgumentParser], Run]:
    """Make a command whose arguments are a query's required fields, and its options the rest."""

    def declare(parser: ArgumentParser) -> Run:
        required = [name for name, field in kind.model_fields.items() if field.is_required()]
        for name in required:
            parser.add_argument(name, metavar=name.upper())
        add_settings(parser, kind, skip=["model"])
        add_model(parser)

        def run(arguments: Namespace) -> None:
            query = kind.of(given(arguments, kind))
            answer = open_model(arguments).ask(query)
            if arguments.json:
                return print_json(answer)
            for name in required:
                if isinstance(used := answer.get(name), str) and used != getattr(query, name):
                    print(f"Using the word {shown(used)}.", file=sys.stderr)
            return show(answer)

        return run

    return declare


def _show_neighbors(answer: Answer) -> None:
    print_table((entry["word"], entry["score"]) for entry in answer["neighbors"])


vector_command = _command(VectorQuery, lambda answer: print(*answer["vector"]))
similarity_command = _command(SimilarityQuery, lambda answer: print(shown(answer["similarity"])))
neighbors_command = _command(NeighborsQuery, _show_neighbors)
analogy_command = _command(AnalogyQuery, _show_neighbors)
