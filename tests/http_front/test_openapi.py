import re
import subprocess
import sys

from dinah.servers.http.routes import route_table
from support.chat import write_namer
from support.server import serving

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance"
CHECKS += ",response_schema_conformance,response_headers_conformance"
FOR_BROWSERS = re.compile(r"/|/assets/.*|/widget\..*|/favicon\.ico|/openapi\.json")


def test_the_document_lists_every_route_and_method(server):
    paths = server.visitor().get("/openapi.json").json["paths"]
    described = {re.sub(r"{\w+}", "*", path): set(item) for path, item in paths.items()}
    assert described == {
        path: {method.lower() for method in route.methods} - {"head"}
        for path, route in route_table().items()
        if not FOR_BROWSERS.fullmatch(path)
    }


def test_schemathesis_finds_no_error_and_no_reply_that_departs_from_the_document(tmp_path):
    # The bot has the name that the document's examples use, so that they reach a turn.
    with serving(tmp_path, write_namer(tmp_path, "dinah")) as server:
        result = subprocess.run(
            [
                *(sys.executable, "-m", "schemathesis.cli", "run", f"{server.url}/openapi.json"),
                *("--checks", CHECKS, "--max-examples", "15", "--seed", "1"),
                *("--phases", "examples,fuzzing"),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        assert any(record.client.startswith("chat-") for record in server.log())
