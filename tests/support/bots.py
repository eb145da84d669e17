import zipfile


def write_bot(folder, files):
    """Write a bot from a table of file name to text or bytes, and return its folder."""
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def category(pattern, template, that=None):
    context = f"<that>{that}</that>" if that else ""
    return (
        f"<category><pattern>{pattern}</pattern>{context}<template>{template}</template></category>"
    )


def aiml(rules):
    """An AIML file, a category a line from line 2, from a table of pattern to template."""
    lines = [category(*rule) for rule in rules.items()] if isinstance(rules, dict) else rules
    return "\n".join(["<aiml>", *lines, "</aiml>\n"])


def load(folder, rules, files=None, **options):
    """A bot of one AIML file, and perhaps others."""
    from dinah.interpreter import Bot

    write_bot(folder, {"main.aiml": aiml(rules), **(files or {})})
    return Bot.load(folder, **{"seed": 1, **options})


def talk(bot, *inputs, client="local"):
    return [bot.respond(text, client).text for text in inputs]
