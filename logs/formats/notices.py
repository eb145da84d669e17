"""What WhatsApp and Discord write into a chat under a speaker's name."""

import re

_WHATSAPP_PARTS = re.compile(
    # An iPhone starts its own words with a mark of direction.
    r"(?:^| )[\u200e\u200f](?![\u202a-\u202e\u2066-\u2069]).*"
    # <Media omitted> and <This message was edited>, in any language.
    r"|(?:^| )<(?=[^<>\n]{0,80}[^!-~])[^\W\d][^<>\n=]{0,80}>$"
    # IMG-1.jpg (file attached)
    r"|\A[^\n]{1,120}\.(?:jpe?g|png|webp|gif|mp[34]|opus|m4a|vcf|pdf|docx?|xlsx?|txt|zip)"
    r" \([^()\n]{2,40}\)$",
    re.MULTILINE,
)
_WHATSAPP_WHOLE = re.compile(
    r"""null | POLL:\n.* | \w+\ ?:\ https://maps\.google\.com/\S+ | live\ location\ shared
    | missed\ (?:group\ )?(?:voice|video)\ call | waiting\ for\ this\ message
    | this\ message\ was\ deleted | you\ deleted\ this\ message
    | diese\ nachricht\ wurde\ gelöscht | du\ hast\ diese\ nachricht\ gelöscht
    | ce\ message\ a\ été\ supprimé | vous\ avez\ supprimé\ ce\ message
    | (?:se\ eliminó|eliminaste)\ este\ mensaje | este\ mensaje\ fue\ eliminado
    | (?:esta\ )?mensagem\ (?:foi\ )?apagada | você\ apagou\ esta\ mensagem
    | questo\ messaggio\ è\ stato\ eliminato | hai\ eliminato\ questo\ messaggio
    | dit\ bericht\ is\ verwijderd""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
DISCORD_NOTICE = re.compile(
    r"(?:Joined the server|Pinned a message|Started a thread|Left the group"
    r"|(?:Added|Removed) (?:a recipient|.{1,80} (?:to|from) the group)"
    r"|Started a call that lasted \S+ minutes|Changed the channel (?:icon|name))\."
    r"|Changed the channel name: .*"
)


def typed_in_whatsapp(text: str) -> str:
    text = _WHATSAPP_PARTS.sub("", text).strip()
    return "" if _WHATSAPP_WHOLE.fullmatch(text.removesuffix(".")) else text
