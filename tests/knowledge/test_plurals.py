import gzip

import pytest

from dinah.knowledge.english import lexicon
from dinah.knowledge.english.plurals import plural, singular


@pytest.mark.parametrize(
    "pair",
    """headache/headaches stomach/stomachs beach/beaches coach/coaches cache/caches niche/niches
    monarch/monarchs church/churches axe/axes box/boxes city/cities movie/movies horse/horses
    Mouse/Mice CHILD/CHILDREN sheep/sheep""".split(),
)
def test_a_noun_goes_to_its_plural_and_back(pair):
    one, many = pair.split("/")
    assert (plural(one), singular(many)) == (many, one)
    assert (plural(many), singular(one)) == (many, one)


def test_the_rules_agree_with_the_word_table_on_most_nouns():
    table = gzip.decompress(lexicon.table_path().read_bytes()).decode()
    rows = (line.split(",") for line in table.splitlines())
    nouns = [(word, bases.split("/")) for word, part, bases in rows if part == "noun"]
    right = [
        singular(word) in bases for word, bases in nouns if word.islower() and word not in bases
    ]
    assert sum(right) > 0.9 * len(right)
