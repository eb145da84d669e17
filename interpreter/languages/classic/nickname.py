"""A remark on a client's domain name."""

_KINDS = {
    "edu": "a school or university",
    "ac": "a school or university",
    "gov": "a government office",
    "mil": "the military",
    "org": "an organization",
    "com": "a company",
    "co": "a company",
    "net": "a network provider",
}


def remark_on(host: str) -> str:
    labels = host.lower().strip(".").split(".")
    if len(labels) < 2 or labels[-1].isdecimal():
        return "I cannot tell where you are calling from."
    country = _country(labels[-1])
    # In "cam.ac.uk" the kind comes before the country.
    length = 3 if country and len(labels) > 2 and labels[-2] in _KINDS else 2
    kind = _KINDS.get(labels[1 - length]) if length == 3 or not country else None
    place = " ".join(filter(None, [kind, country and f"in {country}"]))
    return f"I see that you are calling from {'.'.join(labels[-length:])}{place and ', '}{place}."


def _country(code: str) -> str:
    if len(code) != 2:
        return ""
    from babel import Locale

    name = str(Locale("en").territories.get("GB" if code == "uk" else code.upper(), ""))
    return f"the {name}" if name.startswith(("United", "European", "Netherlands")) else name
