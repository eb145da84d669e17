"""A sentence: its words in normal form, with the client's own spelling kept beside them."""

import msgspec


class Sentence(msgspec.Struct, array_like=True, gc=False):
    # In upper case, without punctuation, contractions expanded.
    words: list[str]
    # As the client spelled it, without the end mark.
    text: str
    # The end mark, such as "?" or "".
    mark: str = ""
    # Where each word starts and ends in `text`: start, end, start, end... None when `text` is
    # just the words with spaces between them, and empty until someone needs them.
    spans: list[int] | None = None

    @property
    def normalized(self) -> str:
        return " ".join(self.words)

    @property
    def key(self) -> str:
        """For looking it up in a table. One with no words, such as an emoji, has a key too."""
        return " ".join(self.words) or self.text
