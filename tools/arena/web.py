"""The contest's pages. A private link is its holder's only credential."""

import asyncio
import hashlib
from collections.abc import Callable
from contextlib import suppress
from hmac import compare_digest
from importlib.resources import files
from typing import Literal

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from ...knowledge.clients.formats import UNREADABLE
from .report import pages, results_page
from .runner import Runner
from .scoring import pool_warnings, score
from .tally import transcript_of
from .text import Refused
from .views import View, player_view, seconds_left
from .winograd import WinogradPair

_POLL_SECONDS = 20
_ASSETS = {
    "arena.css": "text/css",
    **dict.fromkeys(("live.js", "player.js", "organiser.js"), "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; "
    "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class PlayerAction(msgspec.Struct):
    do: Literal["join", "leave", "move", "decide", "typing"]
    adult: bool = False
    # With these, a request that is late or repeated cannot land on another turn.
    round: int = 0
    thread: int = 0
    step: int = 0
    content: str | WinogradPair = ""
    verdict: str = ""


class OrganiserAction(msgspec.Struct):
    do: Literal["start", "topic", "time", "remove", "finish", "publish"]
    # The round that the organiser was looking at.
    round: int | None = None
    value: str = ""


class Site:
    def __init__(self, runner: Runner) -> None:
        self.base_url = ""
        self._runner = runner
        self._referee = runner.referee

    def application(self) -> web.Application:
        app = web.Application(client_max_size=32 * 1024, middlewares=[_guard])
        app.add_routes(
            [
                web.get("/", self._front_page),
                web.get("/assets/{name}", _asset),
                web.get("/play/{token}", self._player_page),
                web.post("/play/{token}", self._player_acts),
                web.get("/play/{token}/view", self._player_view),
                web.get("/organise/{token}", self._organiser_page),
                web.post("/organise/{token}", self._organiser_acts),
                web.get("/organise/{token}/view", self._organiser_view),
                web.get("/organise/{token}/results.json", self._results_file),
                web.get("/results/{token}", self._results),
            ]
        )
        return app

    @property
    def organiser_link(self) -> str:
        return f"{self.base_url}/organise/{self._referee.progress.organiser_token}"

    @property
    def player_links(self) -> dict[str, str]:
        entrants = self._referee.progress.entrants.items()
        return {name: f"{self.base_url}/play/{entrant.token}" for name, entrant in entrants}

    def _person(self, request: web.Request) -> str:
        for name, entrant in self._referee.progress.entrants.items():
            if _holds(request, entrant.token):
                return name
        raise _unknown_link()

    def _require_organiser(self, request: web.Request) -> None:
        if not _holds(request, self._referee.progress.organiser_token):
            raise _unknown_link()

    def _page(self, template: str, /, **values: object) -> web.Response:
        contest = self._referee.contest
        text = pages.get_template(template).render(contest=contest, title=contest.title, **values)
        return web.Response(text=text, content_type="text/html")

    async def _front_page(self, request: web.Request) -> web.Response:
        return self._page("front.html")

    async def _player_page(self, request: web.Request) -> web.Response:
        return self._page("player.html", name=self._person(request), **request.match_info)

    async def _player_view(self, request: web.Request) -> web.Response:
        person = self._person(request)
        view = await self._next_view(request, lambda: player_view(self._referee, person))
        found = self._referee.seat_of(person)
        if not found or view["screen"] != "game":
            return _json(view | {"seconds": None, "forfeits_in": None})
        play, seat = found
        return _json(view | {"seconds": seconds_left(play), "forfeits_in": play.forfeits_in(seat)})

    async def _next_view(self, request: web.Request, look: Callable[[], View]) -> View:
        """Waits until the view differs from the one seen, so timing reveals no other change."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_POLL_SECONDS):
                while _digest(look()) == request.query.get("seen"):
                    await self._runner.changed.wait()
        view = look()
        return view | {"digest": _digest(view)}

    async def _player_acts(self, request: web.Request) -> web.Response:
        person = self._person(request)
        action = msgspec.json.decode(await request.read(), type=PlayerAction)
        if action.do == "join":
            self._referee.join(person, action.adult)
        elif action.do == "leave":
            self._referee.leave(person)
        else:
            self._play(person, action)
        return _json({})

    def _play(self, person: str, action: PlayerAction) -> None:
        found = self._referee.seat_of(person)
        if not found or action.round != found[0].game.round:
            raise Refused("That game is over.")
        play, seat = found
        if action.do == "typing":
            play.game.seats[seat].active_at = play.game.clock
        elif action.do == "decide":
            play.decide(seat, action.verdict)
        else:
            thread = dict(enumerate(play.threads_of(seat))).get(action.thread)
            if thread is None or action.step != thread.moves:
                raise Refused("It is not your turn.")
            play.move(seat, thread, action.content)
        self._referee.save([play.game])

    async def _organiser_page(self, request: web.Request) -> web.Response:
        self._require_organiser(request)
        warnings = pool_warnings(self._referee.contest.players)
        return self._page(
            "organiser.html", links=self.player_links, warnings=warnings, **request.match_info
        )

    async def _organiser_view(self, request: web.Request) -> web.Response:
        self._require_organiser(request)
        view = await self._next_view(request, self._overview)
        clocks = [left for play in self._referee.plays if (left := seconds_left(play)) is not None]
        return _json(view | {"seconds": max(clocks, default=None)})

    def _overview(self) -> View:
        referee = self._referee
        progress = referee.progress
        games = [(play.game, transcript_of(play.game)) for play in referee.plays]
        forfeits = [seat for game in referee.games for seat in game.seats if seat.forfeit]
        return {
            "stage": progress.stage,
            "round": progress.round,
            "rounds": referee.rounds,
            "published": progress.published,
            "finished": sum(not play.game.is_live for play in referee.plays),
            "games": len(games),
            "people": {name: entrant.status for name, entrant in progress.entrants.items()},
            "machines": pages.get_template("machines.html").render(
                machines=self._runner.machines, forfeits=forfeits
            ),
            "html": pages.get_template("games.html").render(games=games),
        }

    async def _organiser_acts(self, request: web.Request) -> web.Response:
        self._require_organiser(request)
        action = msgspec.json.decode(await request.read(), type=OrganiserAction)
        referee = self._referee
        if action.do in ("time", "topic") and action.round not in (None, referee.progress.round):
            raise Refused("That round is over.")
        actions: dict[str, Callable[[], None]] = {
            "start": referee.start,
            "topic": lambda: referee.set_topic(action.value),
            "time": referee.call_time,
            "remove": lambda: referee.leave(action.value),
            "finish": referee.finish,
            "publish": referee.publish,
        }
        actions[action.do]()
        return _json({})

    async def _results(self, request: web.Request) -> web.Response:
        referee = self._referee
        if not _holds(request, referee.progress.organiser_token):
            self._person(request)
            if not referee.progress.published:
                raise web.HTTPForbidden(text="The organiser has not shown the results yet.")
        results = referee.results()
        page = results_page(results, score(results, referee.contest.pass_mark), served=True)
        return web.Response(text=page, content_type="text/html")

    async def _results_file(self, request: web.Request) -> web.Response:
        self._require_organiser(request)
        return _json(self._referee.results())


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        response = await handler(request)
    except Refused as error:
        response = _json({"error": str(error)}, 409)
    except UNREADABLE as error:
        response = _json({"error": f"The request cannot be read: {error}"}, 400)
    except web.HTTPException as error:
        error.headers.update(_HEADERS)
        raise
    response.headers.update(_HEADERS)
    return response


async def _asset(request: web.Request) -> web.Response:
    name = request.match_info["name"]
    if name not in _ASSETS:
        raise web.HTTPNotFound
    body = files(__package__).joinpath("pages", name).read_bytes()
    return web.Response(body=body, content_type=_ASSETS[name], charset="utf-8")


def _holds(request: web.Request, token: str) -> bool:
    return compare_digest(request.match_info["token"].encode(errors="replace"), token.encode())


def _unknown_link() -> web.HTTPNotFound:
    return web.HTTPNotFound(
        text="This link is not part of the contest. Ask the organiser for yours."
    )


def _json(document: object, status: int = 200) -> web.Response:
    return web.json_response(body=msgspec.json.encode(document), status=status)


def _digest(view: View) -> str:
    return hashlib.blake2s(msgspec.json.encode(view), digest_size=8).hexdigest()
