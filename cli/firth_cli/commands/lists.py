"""firth lists"""

import sys
from argparse import ArgumentParser, Namespace

from firth.errors import InvalidInputError, quoted
from firth.model import Model
from firth.store.names import Reference
from firth.store.store import Store
from firth.word_files import read_words
from firth.word_lists import delete_list, list_stamps, mask_of, read_list, write_list
from firth_cli.options import Run, add_store
from firth_cli.output import print_json, print_table

USAGE = "firth lists [set NAME FILE | show NAME | delete NAME] [--store STORE] [--json]"


def lists_command(parser: ArgumentParser) -> Run:
    parser.usage = USAGE
    parser.add_argument(
        "action", nargs="*", help="FILE has a word on each line; - is standard input"
    )
    add_store(parser)

    def run(arguments: Namespace) -> None:
        store = Store.at(arguments.store)
        match arguments.action:
            case []:
                sizes = {name: len(read_list(store, name).words) for name in list_stamps(store)}
                print_json(sizes) if arguments.json else print_table(sizes.items())
            case ["set", name, path]:
                words = read_words(path)
                known = _coverage(store, words)
                write_list(store, name, words)
                print(f"The list {name} now has {len(set(words)):,} words{known}.", file=sys.stderr)
            case ["show", name]:
                words = read_list(store, name).words
                print_json(words) if arguments.json else print_table([word] for word in words)
            case ["delete", name]:
                delete_list(store, name)
            case _:
                parser.error("these arguments fit none of the forms above")

    return run


def _coverage(store: Store, words: list[str]) -> str:
    """Say how many of the words each model knows, and refuse a list of which none knows any."""
    names = [name for name in store.names() if store.pointer(name).current]
    models = (Model(store, Reference(name)) for name in names)
    known = {m.name: int(mask_of(m.snapshot.embeddings, words).sum()) for m in models}
    if words and known and not any(known.values()):
        raise InvalidInputError(
            f"No model in the store knows any of these words, such as {quoted(words[0])}, so the "
            "list was not changed. The file needs one word on each line, and nothing else."
        )
    return "".join(f"; {name} knows {count:,}" for name, count in known.items())
