"""firth lists"""

from argparse import ArgumentParser, Namespace

from firth.model import set_list
from firth.store.store import Store
from firth.word_files import read_words
from firth.word_lists import delete_list, list_stamps, read_list
from firth_cli.options import Run, add_store
from firth_cli.output import notice, print_json, print_table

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
                words = read_words(path, notice)
                counts = set_list(name, words, arguments.store)
                known = "".join(f"; {model} knows {count:,}" for model, count in counts.items())
                notice(f"The list {name} now has {len(set(words)):,} words{known}.")
            case ["show", name]:
                words = read_list(store, name).words
                print_json(words) if arguments.json else print_table([word] for word in words)
            case ["delete", name]:
                delete_list(store, name)
            case _:
                parser.error("these arguments fit none of the forms above")

    return run
