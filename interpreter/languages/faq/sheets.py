"""Finding the questions and answers in a sheet, however it is laid out."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ....knowledge.sources import delimited
from ....knowledge.sources.delimited import Row
from ....knowledge.sources.files import Source
from ....knowledge.sources.problems import Severity
from ....knowledge.sources.workbooks import Formatted, is_workbook, read_workbook
from ....normalize.words import composed, only_text
from ...brain.builder import BrainBuilder

Report = Callable[[int, Severity, str], None]

_QUESTION = re.compile(
    r"(?:faq|user|customer|visitor|sample|example|training|alternate|alternative|other|similar)?"
    r"(?:q|faqs?|questions?|query|queries|inputs?|utterances?|prompts?|wordings?|phrases?|patterns?"
    r"|phrasings?|variants?|variations?|alternatives?|paraphrases?|examples?|fragen?|preguntas?"
    r"|perguntas?|domand[ae]|vraag|vragen|fråga|spørgsmål|spørsmål|pytani[ea]|soru|вопросы?"
    r"|問題|问题|質問|질문|سؤال|السؤال|प्रश्न)(?:s|text)?\d*"
)
_ANSWER = re.compile(
    r"(?:faq|bot|chatbot|our)?(?:a|answers?|responses?|reply|replies|outputs?|template"
    r"|antwort(?:en)?|r[ée]ponses?|respuestas?|respostas?|rispost[ae]|antwoord(?:en)?|svar"
    r"|odpowiedź|cevap|ответы?|答案|回答|답변|جواب|الجواب|उत्तर)(?:s|text)?\d*"
)
_DECORATION = re.compile(r"\(.*?\)|\[.*?\]|[\s_:*?.#-]")
# Titles and notes may stand above the headings.
_HEAD_ROWS = 30
_LINES_IN_A_ROW = 2000


class SheetRow(NamedTuple):
    # As a spreadsheet numbers it.
    number: int
    wordings: list[str]
    answer: str
    then: str


class _Columns(NamedTuple):
    questions: list[int]
    answers: list[int]
    then: list[int]


def read_sheet(source: Source, builder: BrainBuilder) -> Iterator[tuple[str, SheetRow]]:
    """Each row, after the name to report it under. Empty answers are filled in from above."""

    def reporter(name: str) -> Report:
        return lambda row, severity, message: builder.report(name, row, severity, message, "sheet")

    try:
        if is_workbook(source.data):
            tables = read_workbook(source.data)
        else:
            tables = {"": _text_rows(builder.text(source), reporter(source.name))}
    except ValueError as error:
        builder.report(source.name, 1, "error", str(error), "sheet")
        return
    headed = {title: rows for title, rows in tables.items() if _heading(rows)}
    for title, rows in tables.items():
        name = f"{source.name}#{title}" if len(headed or tables) > 1 else source.name
        if headed and title not in headed:
            message = f"the worksheet {title!r} is not read: it has no headings question and answer"
            builder.report(source.name, 1, "warning", message, "sheet")
        else:
            yield from ((name, row) for row in _entries(rows, reporter(name)))
    if not any(tables.values()):
        builder.report(source.name, 1, "error", "the sheet is empty", "sheet")


def _text_rows(text: str, report: Report) -> list[Row]:
    if "\0" in text.rstrip("\0"):
        raise ValueError("it is neither text nor a workbook: save it as CSV, XLSX or ODS")
    lines = text.rstrip("\0\x1a").split("\n")
    # A table copied from a web page may come in Markdown's fence.
    if lines[0].startswith("```"):
        lines = ["" if re.fullmatch(r"```\w*\s*", line) else line for line in lines]
    if hint := delimited.SEPARATOR_HINT.match(lines[0]):
        del lines[0]

    def rows(separator: str, lines: list[str], skip: Callable[[int], None]) -> Iterator[Row]:
        return delimited.read_rows(enumerate(lines, 1), separator, skip, _LINES_IN_A_ROW)

    def fit(separator: str) -> tuple[bool, float]:
        head = list(rows(separator, lines[:500], lambda line: None))
        pairs = sum(len(cells) > 1 and not any(cells[2:]) for _, cells in head)
        # Prose has commas of its own, so another separator needs less evidence.
        return bool(_heading(head)), pairs / (len(head) or 1) * (0.5 if separator == "," else 1)

    found: list[Row] = []
    # A cell of several lines is still one row.
    extra_lines = 0

    def skip(line: int) -> None:
        report(line - extra_lines, "error", "a quotation mark is not closed; the row is skipped")
        found.append((line - extra_lines, []))

    for line, cells in rows(hint[1] if hint else max(delimited.SEPARATORS, key=fit), lines, skip):
        found.append((line - extra_lines, cells))
        extra_lines += sum(cell.count("\n") for cell in cells)
    return found


def _columns(cells: list[str]) -> _Columns:
    names = [_DECORATION.sub("", composed(cell[:100])).casefold() for cell in cells]
    return _Columns(
        [at for at, name in enumerate(names) if _QUESTION.fullmatch(name)],
        [at for at, name in enumerate(names) if _ANSWER.fullmatch(name)],
        [at for at, name in enumerate(names) if name == "then"],
    )


def _heading(rows: list[Row]) -> tuple[int, _Columns] | None:
    """Its place among the rows, and the columns that it names."""
    for place, (_, cells) in enumerate(rows[:_HEAD_ROWS]):
        columns = _columns(cells)
        if columns.questions and columns.answers:
            return place, columns
    # Of two columns, one known heading is enough.
    filled = [at for at, cell in enumerate(rows[0][1]) if cell.strip()] if rows else []
    if len(filled) == 2:
        questions, answers, _ = _columns(rows[0][1])
        others = [at for at in filled if at not in questions + answers]
        if len(others) == 1:
            return 0, _Columns(questions or others, answers or others, [])
    return None


def _entries(rows: list[Row], report: Report) -> Iterator[SheetRow]:
    if heading := _heading(rows):
        place, columns = heading
        (number, names), rows = rows[place], rows[place + 1 :]
        width = max(at for at, name in enumerate(names) if name.strip()) + 1
        if len(columns.answers) > 1:
            listed = " and ".join(repr(names[at]) for at in columns.answers)
            report(number, "warning", f"of the columns {listed}, only the first is read")
        if not rows:
            report(number, "error", "the sheet has headings and no questions")
    else:
        used = [[at for at, cell in enumerate(cells) if cell.strip()] for _, cells in rows]
        pairs = [each for each in used if len(each) == 2]
        if len(pairs) <= sum(len(each) > 2 for each in used):
            if rows:
                report(rows[0][0], "error", "no columns are headed `question` and `answer`")
            return
        question, answer_at = max(pairs[:_HEAD_ROWS], key=pairs.count)
        names, columns, width = [], _Columns([question], [answer_at], []), answer_at + 1

    answer = then = ""
    for number, cells in rows:
        if cells == names and cells:
            continue  # Tables were joined end to end.
        wordings = [
            line for at in columns.questions for line in _cell(cells, [at]).split("\n") if line
        ]
        own_answer, own_then = _cell(cells, columns.answers), _cell(cells, columns.then)
        if not cells or any(map(str.strip, cells[width:])):
            answer = ""
            if cells:
                report(number, "error", "the row has too many cells: quote a text that has commas")
            continue
        answer, then = own_answer or answer, own_then or ("" if own_answer else then)
        if own_answer and isinstance(cells[columns.answers[0]], Formatted):
            report(number, "warning", f"the answer is not stored as text, and is read as {answer}")
        if wordings and answer:
            yield SheetRow(number, wordings, answer, then)
        elif wordings:
            report(number, "error", f"{wordings[0]!r:.80} has no answer, here or in the row above")
        elif own_answer:
            report(number, "error", f"the answer {answer!r:.60} has no question")


def _cell(cells: list[str], columns: list[int]) -> str:
    """The first of these columns, with its lines trimmed."""
    text = cells[columns[0]] if columns and columns[0] < len(cells) else ""
    lines = composed(only_text(text)).splitlines()
    return "\n".join(" ".join(line.split()) for line in lines).strip()
