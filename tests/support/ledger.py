"""A bot whose memory shows every turn that was applied, in order."""

from support.bots import aiml, write_bot

RULES = {
    "CALL ME *": '<think><set name="name"><star/></set></think>Hello, <star/>.',
    "WHO AM I": 'You are <get name="name"/>.',
    "ADD *": '<set name="seen"><get name="seen"/> <star/></set>',
    "TOTAL": '<get name="seen"/>',
    "SAY *": "<star/>",
    "LINES": "one<br/>two",
    "LOOP": "<srai>LOOP</srai>",
    "VERSION": "first",
    "TEACH * IS *": (
        "<learnf><category><pattern>DEFINE <eval><star/></eval></pattern>"
        '<template><eval><star index="2"/></eval></template></category></learnf>Noted.'
    ),
    "*": "Pardon?",
}


def write_ledger(folder, rules=None, settings=""):
    toml = f'{settings}\n[defaults]\nname = "nobody"\nseen = "start"\n'
    return write_bot(folder, {"rules.aiml": aiml(RULES | (rules or {})), "bot.toml": toml})
