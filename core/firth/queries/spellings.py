"""Queries on how words are spelt, and not on what they mean."""

from pydantic import Field

from firth.queries.base import Answer, Context, LookupQuery, Reply, Word
from firth.queries.searching import K
from firth.text import JOINER


class WordsReply(Reply):
    words: list[str]


class _SpellingQuery(LookupQuery):
    reply = WordsReply

    k: K = 10

    def sizes(self) -> dict[str, int]:
        return {"max_k": self.k}


class CompletionQuery(_SpellingQuery):
    """The commonest words that start with a prefix."""

    route = ("GET", "/v1/complete")

    prefix: str = Field(examples=["cat"])

    def answer(self, context: Context) -> Answer:
        vocabulary, rules = context.embeddings.vocabulary, context.embeddings.rules
        prefixes = {self.prefix, rules.fold(self.prefix)}
        if rules.phrases:
            prefixes.add(rules.fold(self.prefix).replace(" ", JOINER))
        ids = {i for prefix in prefixes for i in vocabulary.starting_with(prefix, self.k)}
        return context.reply(words=[vocabulary[i] for i in sorted(ids)[: self.k]])


class SuggestionQuery(_SpellingQuery):
    """Words within two edits of a word: the fewest edits first, then the commonest."""

    route = ("GET", "/v1/suggest")

    word: Word = Field(examples=["cat"])

    def answer(self, context: Context) -> Answer:
        return context.reply(words=context.embeddings.suggest(self.word, self.k))
