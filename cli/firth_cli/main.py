"""Find the command, and import only what it needs."""

import argparse
import gc
import os
import sys
from importlib import import_module

# Each command's module, and its line of help.
COMMANDS = {
    "train": ("training", "learn vectors from text, and publish them"),
    "import": ("files", "publish the vectors in a file"),
    "export": ("files", "write a model's vectors to a file"),
    "evaluate": ("files", "score a model on analogies and word pairs"),
    "serve": ("serving", "answer queries over HTTP, and follow the store"),
    "vector": ("queries", "print a word's unit vector"),
    "similarity": ("queries", "print the cosine of two words"),
    "explain": ("queries", "list the contexts that make two words alike"),
    "neighbors": ("queries", "list the words nearest to a word"),
    "analogy": ("queries", "list the words nearest to A - B + C"),
    "search": ("queries", "list the words nearest to a sum of words"),
    "expand": ("queries", "list the neighbours of each word in a file"),
    "matrix": ("queries", "print the cosines among some words, as CSV"),
    "set-similarity": ("queries", "print the cosine of two sets of words"),
    "odd-one-out": ("queries", "print the word that is least like the others"),
    "rank": ("queries", "print the place of B among the neighbours of A"),
    "axis": ("queries", "place words on an axis that word pairs define"),
    "weat": ("queries", "measure bias as the WEAT effect size"),
    "project": ("queries", "place words on a flat map"),
    "complete": ("queries", "list the commonest words with a prefix"),
    "suggest": ("queries", "list words that are spelt nearly like a word"),
    "embed": ("queries", "print each text's unit vector"),
    "lists": ("lists", "keep named lists of words, to confine searches to"),
    "models": ("releases", "list the versions in the store"),
    "promote": ("releases", "make a stored version current, or give it an alias"),
    "rollback": ("releases", "go back to the version promoted before"),
    "delete": ("releases", "delete a model, a version or an alias"),
    "prune": ("releases", "delete the old versions that nothing needs"),
    "diff": ("comparing", "show how two models or versions differ"),
}


def main() -> None:
    # Collecting garbage among the imports, and again at exit, only slows a short run.
    gc.set_threshold(50_000)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        _run(sys.argv[1:])
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr, flush=True)
        os._exit(130)  # A plain exit would wait for threads that are deep in native code.
    except BrokenPipeError:
        os._exit(141)
    gc.freeze()


def _run(arguments: list[str]) -> None:
    if not arguments or arguments[0] not in COMMANDS:
        overview = _overview()
        overview.parse_args(arguments[:1])
        overview.print_help()
        return
    name, *rest = arguments
    module, summary = COMMANDS[name]
    parser = argparse.ArgumentParser(f"firth {name}", description=summary, allow_abbrev=False)
    function = name.replace("-", "_") + "_command"
    run = getattr(import_module(f"firth_cli.commands.{module}"), function)(parser)

    from firth.errors import FirthError

    try:
        run(parser.parse_intermixed_args(rest) if "--" not in rest else parser.parse_args(rest))
    except FirthError as error:
        sys.exit(f"firth: {error}")
    except MemoryError:
        sys.exit("firth: Out of memory. A smaller --dim or vocabulary needs less.")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object) -> None:
        from importlib.metadata import version

        print("firth", version("firth"))
        parser.exit()


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "firth",
        description="Train word vectors and serve them.",
        formatter_class=lambda prog: argparse.HelpFormatter(prog, max_help_position=28),
        epilog="`firth COMMAND --help` lists a command's options.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND".ljust(16))
    for name, (_, summary) in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser
