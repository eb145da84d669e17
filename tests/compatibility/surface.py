"""Lists the public surface as facts about subjects. A release may add facts, but not lose one."""

import inspect
import json

import click

from compatibility.driving import Contest, dinah_json, serve
from dinah import interpreter
from dinah.knowledge.store import FileStore
from dinah.servers import client
from dinah.tools.cli import dinah
from support.redis import redis_server

TURN = {"input": "Menu. Call me Al", "trace": True}
COMPLETION = {"model": "keeper", "messages": [{"role": "user", "content": "Who am I?"}]}
# Each with the JSON body to post, if any.
REQUESTS = {
    "GET /": None,
    "GET /?bot=doctor": None,
    "GET /chat?input=Shrug": None,
    "GET /chat?input=Shrug&bot=nobody": None,
    "GET /bots": None,
    "GET /healthz": None,
    "GET /metrics": None,
    "GET /widget.js": None,
    "GET /widget.html": None,
    "GET /v1/models": None,
    "GET /v1/models/keeper": None,
    "GET /v1/models/nobody": None,
    "POST /chat": TURN,
    "POST /chat?bot=nobody": TURN,
    "POST /v1/chat/completions": COMPLETION,
    "POST /talk?botkey=keeper&input=Shrug&client_name=al": None,
    "POST /talk/app/keeper?input=Shrug": None,
    "POST /talk/app/nobody?input=Shrug": None,
    "POST /atalk?botkey=keeper&input=Shrug": None,
    "POST /atalk/app/keeper?input=Shrug": None,
}
FRAMES = {
    "turn": {"text": TURN["input"], "client": "bo", "bot": "keeper", "request": "r", "trace": True},
    "error": {"text": "Shrug", "bot": "nobody"},
    **{op: {"op": op} for op in ("ping", "bots", "metrics")},
}


def keys(document, path=""):
    """The path of every key, such as `trace[].file`."""
    if isinstance(document, dict):
        for key, value in document.items():
            yield (inner := f"{path}.{key}".lstrip(".").replace(" ", "_"))
            yield from keys(value, inner)
    elif isinstance(document, list):
        for value in document:
            yield from keys(value, f"{path}[]")


def parameters(function):
    """Each list of arguments that is enough is one fact, so that requiring one more loses it."""
    found = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    required = [p.name for p in found if p.default is p.empty]
    optional = [p.name for p in found if p.default is not p.empty]
    for more in range(len(optional) + 1):
        yield "requires=" + ",".join(required + optional[:more])
    yield "async" if inspect.iscoroutinefunction(function) else "sync"
    for place, p in enumerate(found):
        if p.kind is not p.POSITIONAL_ONLY:
            yield p.name
            yield from [] if p.default is p.empty else [f"{p.name}={p.default!r}"]
        if p.kind is not p.KEYWORD_ONLY:
            yield f"{place}:{p.name}"


def library():
    for name in ("BotError", "DinahError", "InputTooLong"):
        yield name, [base.__name__ for base in getattr(interpreter, name).__mro__]
    yield "AitpError", [base.__name__ for base in client.AitpError.__mro__]
    for record in (interpreter.Reply, interpreter.TraceStep, client.BotInfo):
        fields = inspect.signature(record).parameters
        yield record.__name__, [f"{place}:{name}" for place, name in enumerate(fields)]
    documented = "reply fallback responses html media actions trace".split()
    yield "Answer", [name for name in documented if hasattr(client.Answer, name)]
    for owner, methods in {
        interpreter.Bot: "load respond",
        FileStore: "__init__ close __enter__",
        client.Client: "__init__ ask bots ping close __enter__",
        client.AsyncClient: "__init__ ask bots ping close __aenter__",
    }.items():
        for method in methods.split():
            yield f"{owner.__name__}.{method}", parameters(getattr(owner, method))


def options(command):
    arguments = [p for p in command.params if isinstance(p, click.Argument)]
    flags = [p for p in command.params if isinstance(p, click.Option)]
    yield "requires=" + ",".join(sorted(p.opts[0] for p in flags if p.required))
    yield f"least-arguments={sum(p.required for p in arguments)}"
    for place, argument in enumerate(arguments):
        yield f"{place}:{'ARGUMENTS' if argument.nargs < 0 else 'ARGUMENT'}"
    for option in flags:
        for flag in option.opts + option.secondary_opts:
            yield flag if option.is_flag else f"{flag}=VALUE"
            if option.multiple:
                yield f"{flag}..."
            if variables := option.envvar:
                for variable in [variables] if isinstance(variables, str) else variables:
                    yield f"{flag}=${variable}"
            yield from (f"{flag}={choice}" for choice in getattr(option.type, "choices", ()))


def commands(command=dinah, path="dinah"):
    yield path, options(command)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def protocols(server):
    visitor = server.visitor()
    for request, body in REQUESTS.items():
        kind = {"Content-Type": "application/json"} if body else {}
        response = visitor.send(*request.split(), body and json.dumps(body), kind)
        kind = response.headers.get_content_type()
        found = keys(response.json) if kind == "application/json" else ()
        yield request, [str(response.status), kind, *found]
    paths = visitor.get("/openapi.json").json["paths"]
    yield "GET /openapi.json", [f"{verb}:{path}" for path in paths for verb in paths[path]]
    for name, frame in FRAMES.items():
        yield f"AITP {name}", keys(server.call(**frame))


def outputs(folder):
    def output(line, status=0):
        return f"dinah {line} --json", keys(dinah_json(folder, *line.split(), status=status))

    with serve(folder) as server:
        yield output("status")
        yield from protocols(server)
    with Contest(folder, "finished") as contest:
        yield "dinah arena run --json", keys(contest.links)
    with redis_server(folder) as redis:
        yield "dinah migrate --json", keys(dinah_json(folder, "migrate", "--to", redis.url))
    yield output("arena score data/arena/finished/results.json")
    yield output("review --all")
    yield output("learned list")
    yield output("learned approve --all --text ice")
    yield output("learned drop --all")
    yield output("clients list")
    yield output("clients show teacher")
    yield output("clients forget teacher")
    yield output("clients import export.jsonl")
    yield output("lint keeper")
    (folder / "wrong.test.txt").write_text("test: Wrong\nuser: Who am I?\nbot: Nobody.\n")
    yield output("verify keeper wrong.test.txt", status=1)
    yield output("onslaught keeper questions.txt --against doctor.eliza --draft new.aiml --jobs 1")


def observe(folder):
    """Changes the folder, so give it a copy of the fixtures."""
    parts = library(), commands(), outputs(folder)
    return {subject: set(facts) for part in parts for subject, facts in part}


def write(path, surface):
    lines = [f"{subject} | {' '.join(sorted(facts))}\n" for subject, facts in surface.items()]
    path.write_text("".join(lines), "utf-8")


def read(path):
    lines = (line.partition(" | ") for line in path.read_text("utf-8").splitlines())
    return {subject: set(facts.split()) for subject, _, facts in lines}
