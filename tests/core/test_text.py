import pytest

from firth.text import TextRules, is_unsplit


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("The cat's 2 hats_on!", ["the", "cat", "s", "2", "hats_on"]),
        ("किताब पढ़ते।", ["किताब", "पढ़ते"]),
        ("CAFE\u0301 café", ["café", "café"]),
        ("ΟΔΟΣ.Α", ["οδος", "α"]),
        ("می\u200cخواهم", ["می\u200cخواهم"]),
        ("love \u2764\ufe0f it", ["love", "it"]),
        ("one\ntwo", ["one", "\n", "two"]),
        ("co\u00adoperate", ["cooperate"]),
        ("...", []),
    ],
)
def test_words_are_runs_of_letters_marks_and_digits(text, words):
    assert TextRules().split(text) == words


def test_whitespace_rules_keep_each_token_as_it_is():
    tokens = ["A/7", "new\u00a0york", "x\u0085y", "e\u0301"]
    assert TextRules(tokenizer="whitespace").split("\t".join(tokens)) == tokens


def test_case_can_be_kept():
    assert TextRules(keep_case=True).split("Apple apple") == ["Apple", "apple"]


def test_long_real_words_are_not_taken_for_clauses():
    assert not any(map(is_unsplit, ["中华人民共和国", "コンピューターサイエンス", "กรุงเทพมหานคร"]))
    assert all(map(is_unsplit, ["今天早上我们去公园散步", "私はコーヒーを飲みたいです"]))
