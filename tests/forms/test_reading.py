"""What a form makes of a message. The day is Monday 2 March 2026."""

import pytest

from support.forms import NO_MEANING, Visitor, form, load_form

CONFIRM = 'confirm = "Right?"'
FORMS = {
    "date": form(CONFIRM, date="date", time="time", people="number"),
    "time": form(CONFIRM, time="time", date="date", people="number"),
    "people": form(CONFIRM, people="number", date="date", time="time"),
    "hotel": form(CONFIRM, check_in="date", check_out="date", adults="number", children="number"),
    "shift": form(CONFIRM, start_time="time", end_time="time", nights="number"),
    "contact": form(CONFIRM, phone="phone", email="email", day="date", quantity="number"),
    "pizza": form(
        CONFIRM,
        size='choice\nchoices = ["Small", "Large", "Extra large", "Family (16 inch)"]',
        delivery="yes_no",
        pizzas="number",
    ),
    "train": form(
        CONFIRM,
        origin='choice\nchoices = ["York", "New York", "Leeds"]',
        destination='choice\nchoices = ["York", "New York", "Leeds"]',
    ),
}


@pytest.fixture(scope="module")
def visit(tmp_path_factory):
    bots = {name: load_form(tmp_path_factory.mktemp(name), text) for name, text in FORMS.items()}

    def visit(name, *messages):
        visitor = Visitor(bots[name])
        visitor.say("begin", *messages)
        return visitor

    return visit


def table(text):
    """Each line is messages between bars, an arrow, and what each of them gives."""
    rows = [line.strip().rpartition(" -> ") for line in text.strip().splitlines()]
    return [(said, value) for wordings, _, value in rows for said in wordings.split(" | ")]


DATES = """
    today | tonight | this Monday | the 2nd | March 2nd -> 2026-03-02
    tomorrow | tommorow please | Tuesday | tues | tomorrow, Tuesday | ３月３日 | 3/3 -> 2026-03-03
    the day after tomorrow | in two days | 2 days from now | 4 | the fourth | on Weds -> 2026-03-04
    Friday | next Friday | this coming Fri | Friday the 6th | Fri, 6 Mar | 6-Mar-2026 -> 2026-03-06
    Monday | next Monday | in a week | a week from today | Monday next week -> 2026-03-09
    Friday next week | next week on Friday | a week on Friday | Friday after next -> 2026-03-13
    13/3 | 3/13 | 13.03.2026 | 13.3. | 2026-03-13 | 2026/3/13 | 2026年3月13日 -> 2026-03-13
    २०२६-०३-१३ | ١٣/٠٣/٢٠٢٦ | 3-13-26 | am 13.03.2026 | not tomorrow, the 13th -> 2026-03-13
    the twenty-first | March twenty first | 21st March | the 21st of this month -> 2026-03-21
    the 31st | the end of the month | the last day of this month -> 2026-03-31
    the first | 1st | the 1st of next month | April 1 | 1 apr. | first of April -> 2026-04-01
    May 5 | 5 may | the fifth of May, please | May 5th, 2026 -> 2026-05-05
    1 March | March 1st next year | 1 Mar 2027 -> 2027-03-01
    the 5th of Febuary | Feb. 5 -> 2027-02-05
    29 February -> 2028-02-29
    25/12/85 | December 25, 1985 -> 1985-12-25
    yesterday | last Sunday -> 2026-03-01
"""
TIMES = """
    noon | midday | 12 noon | 12pm | twelve | at 12 | 12:00 -> 12:00
    midnight | 12 am | 12 at night | 24:00 | 00:00 -> 00:00
    at one | 1 | one o'clock | 1 P.M. | 13 Uhr | 13h | 1300 | 1ish -> 13:00
    17:15 | 5:15 pm | 5.15pm | 515pm | 17.15 | 17h15 | 17時15分 | १७:१५ | five fifteen -> 17:15
    quarter past five | a quarter after 5 in the afternoon | um 17.15 Uhr | 1715 hrs -> 17:15
    half past seven in the evening | half 7 tonight | evening 7:30 | seven thirty pm -> 19:30
    quarter to one | quarter to 1 pm | 12:45 | twelve forty-five -> 12:45
    ten to nine in the morning | 8:50am | 08:50 | good evening, 8.50 a.m. -> 08:50
    twenty-five past ten | 25 minutes past 10 | 10:25 -> 10:25
    seven oh five pm | five past 7 at night -> 19:05
    in half an hour -> 08:30
    not 3, 4 | 4 rather than 3 | at 3, sorry, 4 | 3pm is no good, 4pm | from 4 to 6pm -> 16:00
"""
NUMBERS = """
    4 | four | 04 | ４ | ४ | 4 Personen | we are four | four of us | about 4 | 4人 -> 4
    not 3, 4 | 3, no, 4 | 4 instead of 3 | me and three friends | 2 adults and 2 kids -> 4
    one | just me | only one person | for one -> 1
    a couple | me and my wife -> 2
    a dozen | twelve | 12 people for 2 hours -> 12
    twenty-one | twenty one people -> 21
    1,200 | one thousand two hundred -> 1200
"""


@pytest.mark.parametrize(
    ("slot", "said", "value"),
    [
        (slot, *row)
        for slot, rows in {"date": DATES, "time": TIMES, "people": NUMBERS}.items()
        for row in table(rows)
    ],
)
def test_the_answer_to_a_question(visit, slot, said, value):
    found = visit(slot, said).values
    if "tonight" in said and slot == "time":
        assert found.pop("date") == "2026-03-02"
    assert found == {slot: value}


@pytest.mark.parametrize("asked", ["date", "time", "people"])
@pytest.mark.parametrize(
    "said",
    [
        "for one at one on the 5th",
        "Thursday at 1 for 1",
        "March 5 1pm 1 person",
        "1 person, 5 March, 13:00",
        "Could you do 1 p.m. on Thursday? It's for one.",
        "a party of one on 2026-03-05 at 13:00",
        "2026-03-05 13:00, 1",
        "Thursday afternoon at one, just me",
    ],
)
def test_values_are_told_apart_by_their_words(visit, asked, said):
    assert visit(asked, said).values == {"date": "2026-03-05", "time": "13:00", "people": "1"}


@pytest.mark.parametrize("asked", ["date", "time", "people"])
@pytest.mark.parametrize(
    "said",
    [
        "one moment",
        "the one on the 2nd floor",
        "wait a second",
        "I may need the sun terrace",
        "we sat there for 20 minutes",
        "it was $5",
        "not tomorrow",
        "I can't do Friday",
        "my number is 020 7946 0958",
        "first, a question",
        "no one knows",
    ],
)
def test_no_value_is_invented(visit, asked, said):
    assert visit(asked, said).values == {}


@pytest.mark.parametrize(
    ("slot", "said", "reason"),
    [
        *(("date", said, "There is no such date.") for said in ("31 February", "30/02/2026", "32")),
        *(("time", said, "There is no such time.") for said in ("25:00", "7:75", "14 am", "99")),
        *(("people", said, "That must be a whole number.") for said in ("2.5", "2,5", "9" * 30)),
        ("people", "-3", "That must be at least 0."),
    ],
)
def test_what_cannot_be_is_refused_with_the_reason(visit, slot, said, reason):
    visitor = visit(slot, said)
    assert (visitor.reply.text, visitor.values) == (f"{reason} {slot}?", {})


@pytest.mark.parametrize(
    ("slot", "said", "answer", "value"),
    [
        ("date", "03/04", "April", "2026-04-03"),
        ("date", "03/04/2027", "4 March", "2027-03-04"),
        ("date", "03/04", "the second one", "2026-03-04"),
        ("date", "03/04", "5 April", "2026-04-05"),
        ("date", "Friday the 5th", "Friday", "2026-03-06"),
        ("date", "Tuesday or Wednesday", "Wednesday 4 March 2026", "2026-03-04"),
        ("time", "at 8", "pm", "20:00"),
        ("time", "7:30", "in the morning", "07:30"),
        ("time", "3 or 4 pm", "4", "16:00"),
        ("people", "3 or 4", "3", "3"),
        ("people", "3-4 people", "five", "5"),
    ],
)
def test_ambiguity_is_asked_about(visit, slot, said, answer, value):
    visitor = visit(slot, said)
    assert visitor.reply.text.startswith("Do you mean")
    assert (len(visitor.reply.media), visitor.values) == (2, {})
    visitor.say(answer)
    assert visitor.values == {slot: value}


@pytest.mark.parametrize(("order", "value"), [("dmy", "2026-04-03"), ("mdy", "2026-03-04")])
def test_the_date_order_settles_figures(tmp_path, order, value):
    visitor = Visitor(load_form(tmp_path, FORMS["date"], f'date_order = "{order}"\n{NO_MEANING}'))
    visitor.say("begin", "03/04")
    assert visitor.values == {"date": value}


SEVERAL = """
    hotel: from 10 April to 12 April -> check_in=2026-04-10 check_out=2026-04-12
    hotel: 10-12 April -> check_in=2026-04-10 check_out=2026-04-12
    hotel: April 10 to 12 | hotel: April 10; the 12th -> check_in=2026-04-10 check_out=2026-04-12
    hotel: 10 April until Sun | hotel: 10 April; Sun -> check_in=2026-04-10 check_out=2026-04-12
    hotel: leaving Sunday, arriving Friday -> check_in=2026-03-06 check_out=2026-03-08
    hotel: Friday to Sunday | hotel: Friday - Sunday -> check_in=2026-03-06 check_out=2026-03-08
    hotel: check out on Sunday | hotel: Sunday for check-out -> check_out=2026-03-08
    hotel: Thursday; no, Friday | hotel: Thursday; sorry, I meant Friday -> check_in=2026-03-06
    hotel: Friday; Saturday; make it Sunday -> check_in=2026-03-06 check_out=2026-03-08
    hotel: Thursday; Sunday; not Thursday, Friday -> check_in=2026-03-06 check_out=2026-03-08
    hotel: Thursday; Sunday; change check-in to Friday -> check_in=2026-03-06 check_out=2026-03-08
    hotel: Tuesday; Wednesday; arrive Friday -> check_in=2026-03-06
    hotel: Friday; 3 March 2026 -> check_in=2026-03-06
    hotel: one child and two adults | hotel: adults: 2, kids: 1 -> adults=2 children=1
    hotel: for two, no children | hotel: 2 adults; 1 child; no kids -> adults=2 children=0
    hotel: 2 adults, 1 child; not 2, 3 -> adults=3 children=1
    shift: from 2 to 4pm | shift: 2-4 pm | shift: 14:00-16:00 -> start_time=14:00 end_time=16:00
    shift: finish at 4, start at 2 | shift: 2; 4 -> start_time=14:00 end_time=16:00
    shift: 11 to 1pm | shift: between 11am and 1pm -> start_time=11:00 end_time=13:00
    shift: for 3 nights | shift: three nights for 2 people -> nights=3
    contact: it's A.B+x@example.org. | contact: <A.B+x@example.org> -> email=A.B+x@example.org
    contact: call 555-010-9999 on 13.03.2026 -> phone=555-010-9999 day=2026-03-13
    contact: +442079460958 2026-03-13 -> phone=+442079460958 day=2026-03-13
    contact: 06.12.34.56.78 -> phone=06.12.34.56.78
    contact: ann@example | contact: ann@@example.org | contact: 12345 | contact: a..b@x.org -> none
    pizza: LARGE | pizza: a large one please | pizza: not small, large -> size=Large
    pizza: the first one | pizza: small? | pizza: large; no, small -> size=Small
    pizza: two small pizzas with delivery -> size=Small delivery=yes pizzas=2
    pizza: small; yes please; 2 -> size=Small delivery=yes pizzas=2
    pizza: small, no delivery -> size=Small delivery=no
    pizza: small; nope | pizza: small; I don't need it -> size=Small delivery=no
    train: to York from Leeds -> origin=Leeds destination=York
    train: Leeds to York | train: Leeds; York -> origin=Leeds destination=York
    date: tomorrow 3pm for 4; no, make it three -> date=2026-03-03 time=15:00 people=3
    date: for 4; tomorrow; noon; no, make it three -> date=2026-03-03 time=12:00 people=3
    date: tomorrow for 4; no, make it three -> date=2026-03-03 people=3
    date: tomorrow; 7pm; no, make it 8 -> date=2026-03-03 time=20:00
    date: tomorrow for 4; 7pm; make it 8; the time -> date=2026-03-03 time=20:00 people=4
    date: tomorrow; change it from tomorrow to Friday -> date=2026-03-06
    date: tomorrow for 4; not tomorrow -> people=4
"""


@pytest.mark.parametrize(("said", "values"), table(SEVERAL))
def test_each_value_finds_its_slot(visit, said, values):
    name, _, messages = said.partition(": ")
    wanted = dict(pair.split("=") for pair in values.split() if pair != "none")
    assert visit(name, *messages.split("; ")).values == wanted


@pytest.mark.parametrize(
    ("said", "choice"), [("extra-large", "Extra large"), ("famliy", "Family (16 inch)")]
)
def test_a_choice_is_stored_as_listed(visit, said, choice):
    assert visit("pizza", said).values == {"size": choice}


def test_a_phone_number_is_stored_alone(visit):
    assert visit("contact", "It's +44 (0)20 7946 0958, thanks").values == {
        "phone": "+44 (0)20 7946 0958"
    }
