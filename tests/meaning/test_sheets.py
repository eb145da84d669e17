"""Sheets as people really save them."""

import csv
import io
import zipfile
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dinah.interpreter import Bot, BotError
from dinah.interpreter.engine import Engine
from support.bots import aiml, write_bot

ROWS = [
    ["Question", "Answer"],
    ["Café open?\nWhen can I eat?", 'From 9; "early", we say.'],
    ["Is there lunch?", ""],
    ["Prices?", "£2, or £1"],
]
ANSWERS = {
    "café open": ROWS[1][1],
    "when can i eat": ROWS[1][1],
    "is there lunch": ROWS[1][1],
    "prices": ROWS[3][1],
}


def delimited(rows, separator=",", **options):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **options).writerows(rows)
    return text.getvalue()


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()


def xlsx(rows):
    cells = "".join(
        f'<row r="{n}">'
        + "".join(
            f'<c r="{column}{n}" t="inlineStr"><is><t>{escape(text)}</t></is></c>'
            for column, text in zip("ABC", row, strict=False)
        )
        + "</row>"
        for n, row in enumerate(rows, 1)
    )
    relation = '<Relationships><Relationship Id="r1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}" Target="{}"/></Relationships>'  # noqa: E501
    return zipped(
        {
            "_rels/.rels": relation.format("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": '<workbook><sheets><sheet name="A" r:id="r1"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relation.format("worksheet", "worksheets/a.xml"),
            "xl/worksheets/a.xml": f"<worksheet><sheetData>{cells}</sheetData></worksheet>",
        }
    )


def ods(rows):
    def cell(text):
        lines = "".join(f"<text:p>{escape(line)}</text:p>" for line in text.split("\n"))
        return f'<table:table-cell office:value-type="string">{lines}</table:table-cell>'

    table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:document-content><table:table table:name="A">{table}'
            "</table:table></office:document-content>",
        }
    )


SAVED = {
    "faq.csv": delimited(ROWS),
    "excel.faq.csv": delimited(ROWS, ";").encode("cp1252"),
    "hinted.faq.csv": ("sep=;\r\n" + delimited(ROWS, ";")).encode("utf-8-sig"),
    "mac.faq.csv": delimited(ROWS, lineterminator="\r", quoting=csv.QUOTE_ALL),
    "unicode.faq.tsv": delimited(ROWS, "\t").encode("utf-16"),
    "fenced.faq.csv": f"```csv\n{delimited(ROWS)}```\n",
    "bare.faq.csv": delimited(ROWS[1:]),
    "german.faq.csv": delimited([["Frage", "Antwort"], *ROWS[1:]]),
    "titled.faq.csv": delimited(
        [["Our questions"], [], *([str(n), a, q] for n, (q, a) in enumerate(ROWS))]
    ),
    "FAQ.XLSX": xlsx(ROWS),
    "faq.ods": ods(ROWS),
}


def engine_of(folder, files):
    return Engine.load(write_bot(folder, {"bot.toml": "meaning.enabled = false", **files}))


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_bot(tmp_path, name):
    engine = engine_of(tmp_path, {name: SAVED[name]})
    assert engine.brain.rule_count == len(ANSWERS)
    assert [problem for problem in engine.lint() if problem.kind != "encoding"] == []
    bot = Bot.load(tmp_path)
    assert {question: bot.respond(question).text for question in ANSWERS} == ANSWERS


def test_in_a_folder_only_a_sheet_named_faq_is_read(tmp_path):
    write_bot(tmp_path, {"prices.csv": delimited(ROWS)})
    with pytest.raises(BotError, match="holds no rules"):
        Bot.load(tmp_path)
    assert Bot.load(tmp_path / "prices.csv").respond("prices").text == ROWS[3][1]


@pytest.mark.parametrize(
    ("sheet", "row", "severity", "words"),
    [
        ("q,a\nLost?,\nFound?,Yes", 2, "error", "has no answer"),
        ('q,a\n"A\nB",Yes\n,No', 3, "error", "has no question"),
        ("q,a\nOpen?,Yes\nopen,No", 3, "warning", "another answer at faq.csv:2"),
        ("q,a\nOpen?,Yes, daily\nShut?,No", 2, "error", "too many cells"),
        ('q,a\nOpen?,"Yes\nShut?,No', 2, "error", "not closed"),
        ("q,a,then\nOpen?,Yes,nowhere", 2, "warning", "reaches no rule"),
        ("x,y,z\n1,2,3", 1, "error", "no columns are headed"),
        (b"PK\x03\x04 cut short", 1, "error", "cannot be read as a workbook"),
    ],
)
def test_lint_names_the_row(tmp_path, sheet, row, severity, words):
    [problem] = engine_of(tmp_path, {"faq.csv": sheet}).lint()
    assert (problem.file, problem.line, problem.severity) == ("faq.csv", row, severity)
    assert words in problem.message


def test_an_answer_is_text_with_links_and_then_is_reduced(tmp_path):
    sheet = "q,a,then\nWhere? Far?,<b>See</b> https://a.example/x?y=1&z.,next"
    engine_of(tmp_path, {"faq.csv": sheet, "main.aiml": aiml({"NEXT": "More?"})})
    reply = Bot.load(tmp_path).respond("where? far?")
    assert reply.text == "<b>See</b> https://a.example/x?y=1&z. More?"
    assert reply.html.startswith('&lt;b&gt;See&lt;/b&gt; <a href="https://a.example/x?y=1&amp;z"')


@settings(max_examples=30)
@given(
    st.lists(
        st.text("ab ,;\t\"'|é", min_size=1).map(lambda text: f"x{text}x"), min_size=1, max_size=4
    ),
    st.sampled_from(",;\t"),
)
def test_any_answer_comes_back_as_it_was_saved(tmp_path_factory, answers, separator):
    folder = tmp_path_factory.mktemp("sheet")
    rows = [["question", "answer"], *([f"q{n}", answer] for n, answer in enumerate(answers))]
    engine_of(folder, {"faq.csv": delimited(rows, separator)})
    bot = Bot.load(folder)
    said = [bot.respond(f"q{n}").text for n in range(len(answers))]
    assert said == [" ".join(answer.split()) for answer in answers]
