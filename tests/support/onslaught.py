import json

from .programs import run_dinah


def write_log(folder, lines, name="log.txt"):
    path = folder / name
    path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return path


def findings(*arguments, **options):
    done = run_dinah("onslaught", *arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
