"""The commands that ask a model one question."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import Any, get_origin

from firth import queries
from firth.errors import InvalidInputError, quoted
from firth.queries.base import Answer, Query
from firth.queries.filters import Bounds
from firth.word_files import read_words
from firth_cli.options import Run, add_model, add_settings, given, open_model
from firth_cli.output import notice, print_csv, print_json, print_table, shown

Declare = Callable[[ArgumentParser], Run]
Show = Callable[[Any, Answer], None]
"""Prints the answer to a query."""


def _command(
    kind: type[Query],
    show: Show,
    extra: Callable[[ArgumentParser], Callable[[Namespace], dict[str, Any]]] | None = None,
    skip: tuple[str, ...] = (),
) -> Declare:
    """Make a command whose arguments are a query's required fields, and its options the rest.

    `extra` declares the arguments for the fields in `skip`, and returns how to read them.
    """

    def declare(parser: ArgumentParser) -> Run:
        required = {n: f for n, f in kind.model_fields.items() if f.is_required() and n not in skip}
        for name, field in required.items():
            if get_origin(field.annotation) is not list:
                parser.add_argument(name, metavar=name.upper())
            elif len(required) == 1:
                parser.add_argument(name, nargs="+", metavar="WORD")
            else:
                parser.add_argument(
                    f"-{name}", nargs="+", required=True, metavar="WORD", help=field.description
                )
        read_extra = extra(parser) if extra else lambda _: {}
        add_settings(parser, kind, skip=["model", *skip])
        add_model(parser)

        def run(arguments: Namespace) -> None:
            query = kind.of(given(arguments, kind) | read_extra(arguments))
            answer = open_model(arguments).ask(query)
            if arguments.json:
                return print_json(answer)
            for name in required:
                if isinstance(used := answer.get(name), str) and used != getattr(query, name):
                    notice(f"Using the word {shown(used)}.")
            if answer.get("subwords"):
                notice("An unseen word's vector was made from its subwords.")
            return show(query, answer)

        return run

    return declare


def _add_pairs(parser: ArgumentParser, flag: str, name: str, purpose: str) -> None:
    details = f"a word pair of {purpose}; give it again for each pair"
    parser.add_argument(
        flag,
        dest=name,
        nargs=2,
        action="append",
        metavar="WORD",
        help=details,
        required=name == "pairs",
    )


def add_filter(parser: ArgumentParser) -> Callable[[Namespace], dict[str, Any]]:
    add_settings(parser, Bounds)
    parser.add_argument("--only", metavar="FILE", help="only the words in this file")
    parser.add_argument("--exclude", metavar="FILE", help="not the words in this file")

    def read(arguments: Namespace) -> dict[str, Any]:
        files = {name: vars(arguments)[name] for name in ("only", "exclude")}
        listed = {name: read_words(path, notice) for name, path in files.items() if path}
        return {"filter": given(arguments, Bounds) | listed}

    return read


def _sum_arguments(parser: ArgumentParser) -> Callable[[Namespace], dict[str, Any]]:
    parser.add_argument("positive", nargs="*", metavar="WORD", help="words to add")
    parser.add_argument(
        "--minus",
        dest="negative",
        nargs="+",
        action="extend",
        default=[],
        metavar="WORD",
        help="words to subtract",
    )
    _add_pairs(parser, "--without", "without_axis", "an axis to project out")
    return add_filter(parser)


def _batch_arguments(parser: ArgumentParser) -> Callable[[Namespace], dict[str, Any]]:
    parser.add_argument("file", metavar="FILE", help="a word on each line; - is standard input")
    read_filter = add_filter(parser)
    return lambda arguments: {"words": read_words(arguments.file, notice), **read_filter(arguments)}


def _axis_arguments(parser: ArgumentParser) -> Callable[[Namespace], dict[str, Any]]:
    _add_pairs(parser, "--pair", "pairs", "the axis, positive end first")
    return lambda _: {}


def _text_argument(parser: ArgumentParser) -> Callable[[Namespace], dict[str, Any]]:
    parser.add_argument("input", nargs="+", metavar="TEXT")
    return lambda _: {}


def _value(field: str) -> Show:
    return lambda _, answer: print(shown(answer[field]))


def _table(field: str) -> Show:
    return lambda _, answer: print_table(entry.values() for entry in answer[field])


def _show_words(_: Query, answer: Answer) -> None:
    print_table([word] for word in answer["words"])


def _show_matrix(_: Query, answer: Answer) -> None:
    rows = zip(answer["words"], answer["matrix"], strict=True)
    print_csv([["word", *answer["words"]], *([word, *row] for word, row in rows)])


def _show_batch(query: queries.NeighborsBatchQuery, answer: Answer) -> None:
    results = answer["results"]
    unknown = [result["word"] for result in results if "error" in result]
    if unknown and len(unknown) == len(results):
        raise InvalidInputError(f"The model knows none of the words, such as {quoted(unknown[0])}.")
    typed = dict(zip(query.words, results, strict=True)).items()
    print_table((term, *entry.values()) for term, r in typed for entry in r.get("neighbors", ()))
    if unknown:
        some = ", ".join(map(quoted, unknown[:5]))
        notice(f"The model lacks {len(unknown):,} of the words, such as {some}.")


def _show_texts(_: Query, answer: Answer) -> None:
    for entry in answer["data"]:
        print(*entry["embedding"])


vector_command = _command(queries.VectorQuery, lambda _, answer: print(*answer["vector"]))
similarity_command = _command(queries.SimilarityQuery, _value("similarity"))
explain_command = _command(queries.ExplanationQuery, _table("contexts"))
neighbors_command = _command(queries.NeighborsQuery, _table("neighbors"))
analogy_command = _command(queries.AnalogyQuery, _table("neighbors"))
search_command = _command(
    queries.CombinationQuery,
    _table("neighbors"),
    _sum_arguments,
    ("positive", "negative", "vector", "filter", "without_axis"),
)
expand_command = _command(
    queries.NeighborsBatchQuery, _show_batch, _batch_arguments, ("words", "filter")
)
matrix_command = _command(queries.MatrixQuery, _show_matrix)
set_similarity_command = _command(queries.SetSimilarityQuery, _value("similarity"))
odd_one_out_command = _command(queries.OddOneOutQuery, _value("word"))
rank_command = _command(queries.RankQuery, _value("rank"))
axis_command = _command(queries.AxisQuery, _table("scores"), _axis_arguments, ("pairs",))
weat_command = _command(queries.WeatQuery, _value("effect_size"))
project_command = _command(queries.ProjectionQuery, _table("points"))
complete_command = _command(queries.CompletionQuery, _show_words)
suggest_command = _command(queries.SuggestionQuery, _show_words)
embed_command = _command(
    queries.EmbeddingsQuery,
    _show_texts,
    _text_argument,
    ("input", "encoding_format", "dimensions", "user"),
)
