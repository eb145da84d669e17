import pytest

from support.chatl import load_script, needs_wordnet

SETS = """
synonym: ~fruit (apple pear ~citrus "passion fruit" 'date)
synonym: ~citrus (lemon blood_orange ~fruit)
topic: ~WEATHER (rain snow)
"""

# A pattern, inputs that match it, and inputs that do not.
PATTERNS = [
    ("tea coffee", "Coffee, please|no tea", "milk|teapot"),
    ("tea, coffee", "tea", "milk, please"),
    ("tea AND milk", "milk in tea", "tea|milk"),
    ("tea THEN milk", "tea milk|tea with milk|milk tea milk", "milk in tea"),
    ("tea THEN tea", "tea and tea", "tea"),
    ("green NEXT tea", "a green tea", "green mint tea|tea green"),
    ("tea AND NOT milk", "tea", "milk tea|water"),
    ("NOT NOT tea", "tea", "milk"),
    ("NOT green NEXT tea", "black tea", "green tea|water"),
    ("NOT (green NEXT tea)", "tea green|water", "green tea"),
    ("red NEXT hot THEN pan", "red hot iron pan", "red iron hot pan"),
    ("red THEN hot AND pan", "pan red and hot", "hot red pan"),
    ("red AND hot pan", "pan|hot red", "red"),
    ("(red AND hot) THEN pan", "hot and red pan", "red pan hot"),
    ("my NEXT (red AND hot) NEXT pan", "my hot big red pan", "my big hot red pan"),
    ("((red blue) NEXT (pan pot)) AND buy", "bought blue pots", "buy red"),
    ("direct", "direct|directed|directing|directs", "director"),
    ("directed", "directed", "direct|directing"),
    ("'direct", "direct", "directs"),
    ("mouse go good", "mice|went|best", "mousse"),
    ("chatbot google", "chatbots|googled", "chat"),
    ("doe", "a doe", "it does"),
    ("I", "I|me|my|mine|myself|I'm", "you|we"),
    ("me", "me", "I|my"),
    ("you", "your|yours|yourself|you're", "me"),
    ("be", "am|is|are|was|were|been|being|it's", "bee"),
    ("don't", "I don't|I do not", "I didn't"),
    ('"do you love"', "and do you love it", "do you really love"),
    ("“do you love”", "do you love", "you love"),
    ('"salt AND pepper"', "salt and pepper", "pepper and salt"),
    ("Sigourney_Weaver", "I met sigourney weaver|Sigourney_Weaver", "Sigourney|Weaver Sigourney"),
    ("kick_the_bucket", "he kicked the bucket", "kick the ball"),
    ("sci-fi", "sci-fi|sci fi", "fi"),
    ("~fruit", "pears|fruit|citrus|lemons|a blood orange|passion fruit|date", "orange|dates"),
    ("ripe NEXT ~FRUIT NEXT pie", "ripe blood orange pie", "ripe blood pie"),
    ("~weather", "snowing|weather", "sun"),
    ("~zorble", "a zorble", "a ball"),
    ("like NEXT %noun", "like cats|like Kathmandu|like Zorbo", "like my|like quickly|like the"),
    ("to NEXT %verb", "to sing|to be", "to pizza"),
    ("%adjective", "happy", "happily|the"),
    ("%adverb", "happily", "happy|to"),
    ("%number", "12|3.5|two cats|a hundred", "cats|no one|the first"),
    ("%subject NEXT chase", "dogs chase cats|the old dog chased me", "I hate dogs chasing cats"),
    ("like NEXT %subject", "", "I like dogs"),
    ("%tense=past", "I walked|Did you go?|it was late|We have eaten", "I walk|I am tired"),
    ("%tense=future", "I'll go|Will it rain?|it is going to rain", "I am going to Paris"),
    ("%tense=present", "I walk|She is walking", "I walked|I will walk"),
    ("%type=whoquestion", "Who is it?|who rang", "Who dares wins.|Is it you?"),
    ("%type=yesnoquestion", "is it late|Do you know who rang?|It is late?", "Why?|It is late"),
    ("%type=how", "How much is it?", "What is it?"),
    ('"< [oh well] hello >"', "hello|Oh, hello!", "say hello|hello there"),
    ("%number NEXT + NEXT %number", "2+2|2 + 2|2 +2|2+ 2", "2 2|2 - 2"),
    ("well NEXT ', NEXT %noun", "Well, it's, well, Zorbo", "well Zorbo"),
    ("🙂", "🙂|nice 🙂", "nice"),
    ("茶 AND 喝", "我喝茶", "茶"),
    ("Café", "CAFÉ", "tea"),
]


@pytest.mark.parametrize(("pattern", "matching", "others"), PATTERNS, ids=lambda text: text[:30])
def test_a_pattern_matches_what_it_should(tmp_path, pattern, matching, others):
    bot = load_script(tmp_path, f"{SETS}\ntopic: ~T (*)\nu: ({pattern}) Yes.")
    inputs = [text for text in f"{matching}|{others}".split("|") if text]
    matched = [text for text in inputs if bot.respond(text).text == "Yes."]
    assert "|".join(matched) == matching


@pytest.mark.parametrize(
    ("pattern", "text", "captured"),
    [
        ("name NEXT be NEXT *", "My name is Roger McRabbit.", "Roger McRabbit/"),
        ("name NEXT be NEXT *", "My name is", "/"),
        ("from NEXT * NEXT to NEXT *", "from A to B to C", "A/B to C"),
        ("from THEN * THEN to THEN *", "go from New York to Rome", "New York/Rome"),
        ("* NEXT be NEXT good", "Green tea is good", "Green tea/"),
        ("*", "All of it, please", "All of it, please/"),
        ('"call me *" "name is *"', "the name is Bond", "Bond/"),
        ('"like *" THEN "hate *"', "I like tea and hate milk", "tea and/milk"),
        ("like NEXT * AND you", "you like green tea", "green tea/"),
        ("%number THEN of NEXT *", "twenty-one cups of tea", "21/tea"),
        ("%number THEN %number", "between two hundred and five hundred", "200/500"),
        ("%number THEN %number", "-3 or minus four", "-3/-4"),
        ("%number THEN %number", "10-3", "10/3"),
        ("%number NEXT minus NEXT %number", "nine minus 1,000", "9/1000"),
        ("buy THEN (%number AND of) NEXT *", "buy three bags of rice", "3/rice"),
    ],
)
def test_captures(tmp_path, pattern, text, captured):
    bot = load_script(tmp_path, f"topic: ~T (*)\nu: ({pattern}) */*2")
    assert bot.respond(text).text == captured


@needs_wordnet
def test_an_undeclared_set_has_the_synonyms_of_common_senses(tmp_path):
    bot = load_script(tmp_path, "topic: ~T (~car ~mother)\nu: (~car ~mother) Yes.")
    assert not bot.respond("two automobiles").fallback
    assert not bot.respond("my female parent").fallback
    assert bot.respond("my father").fallback


@needs_wordnet
def test_the_cache_notices_that_wordnet_has_gone(tmp_path, monkeypatch):
    script = "topic: ~T (~car)\nu: (~car) Yes."
    assert not load_script(tmp_path, script).respond("automobile").fallback
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path / "nowhere"))
    bot = load_script(tmp_path, script)
    assert bot.respond("automobile").fallback
    assert not bot.respond("cars").fallback
