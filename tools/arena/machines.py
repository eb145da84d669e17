"""A machine in a seat: what it is told, and how its words become moves and verdicts."""

import asyncio
import secrets
from contextlib import suppress
from typing import NamedTuple

import msgspec

from ...knowledge.clients.formats import UNREADABLE
from ...knowledge.errors import DinahError
from .contest import Machine
from .game import Play
from .judge import interview, probes
from .judge.evidence import Utterance, assess
from .judge.reading import sentences, words
from .marking import request_for
from .scripts import Step
from .state import Thread
from .text import LIMITS, Refused, clean, shortened
from .voices import ChatPrompt, Voice
from .winograd import WinogradPair, labelled_pair, questions_of

OPENING = "Hello."
VERDICT_REQUEST = "ARENA VERDICT: was the other player a human or a machine? Answer in one word"
PICK_REQUEST = "ARENA VERDICT: which player is the human? Answer in one word, FIRST or SECOND"
PAIR_REQUEST = "Answer only with JSON that has question_1, answer_1, question_2 and answer_2."

_SETTING = "You are in a contest in which people and machines take part."
_TOPICS = ("food", "music", "travel", "sport", "films", "animals", "the weather", "books")
_KINDS = [{"human", "person"}, {"machine", "bot"}]
_SIDES = [{"first"}, {"second"}]
_RETRY_SECONDS = (0.5, 2.0)
# In an open game, a machine that judges for itself is asked this often whether it is sure.
_ASK_EVERY = 5


class Decision(NamedTuple):
    verdict: str
    reasons: list[str]


class MachinePlayer:
    def __init__(self, machine: Machine, voice: Voice) -> None:
        self._machine = machine
        self.voice = voice
        # Why its latest request failed: empty if it was answered, and None before the first.
        self.fault: str | None = None
        self._not_before = 0.0

    async def greet(self) -> None:
        """Find out whether it answers, before a game depends on that."""
        client = f"arena-{secrets.token_hex(8)}"
        with suppress(DinahError):
            await self._ask(ChatPrompt(client, _SETTING, [Utterance(False, OPENING)]))

    async def move(self, play: Play, seat: int, thread: Thread, step: Step) -> str | WinogradPair:
        prompt = self._prompt(play, seat, thread)
        builtin = not self._machine.judges_itself
        random = play.random(seat, thread.seats, len(thread.messages))
        if step.kind == "chat":
            return await self._chat(play, seat, thread, prompt)
        if step.kind == "pair" and builtin:
            return labelled_pair(list(step.words), random)
        if step.kind == "pair":
            return await self._write_pair(play, step, prompt)
        if step.kind == "topic" and builtin:
            return random.choice(play.contest.topics.subjects or _TOPICS)
        if step.kind == "constraints" and builtin:
            return random.choice(probes.STORIES).text

        if step.question:
            prompt = _task(prompt, thread, request_for(step.question))
        elif step.kind != "story":
            prompt = _task(prompt, thread, f"{step.prompt} Answer with that alone.")
        return shortened(clean(await self._ask(prompt), step.kind), LIMITS[step.kind]) or "…"

    async def _chat(self, play: Play, seat: int, thread: Thread, talk: ChatPrompt) -> str:
        question = ""
        if play.game.seats[seat].judges and not self._machine.judges_itself:
            seed = f"{play.game.key}/{seat}"
            question = interview.next_question(
                _transcript(play, thread, seat), seed, _topic(thread)
            )
            if play.contest.format == "one-to-two":
                if thread.moves:
                    return question
                # The judge asks alone, but must not earn a pass for a machine that is not there.
                await self._ask(talk)
                return f"{OPENING} {question}"
        reply = clean(await self._ask(talk))
        if not self._machine.openai and all(s.kind == "machine" for s in play.game.seats):
            # A bot answers every sentence, so between two of them messages would only grow.
            reply = " ".join(sentences(reply)[-2:])
        return f"{shortened(reply, LIMITS['chat'] - len(question) - 1)} {question}".strip() or "…"

    async def _write_pair(self, play: Play, step: Step, prompt: ChatPrompt) -> WinogradPair:
        request = Utterance(False, f"{step.prompt} {PAIR_REQUEST}")
        prompt = prompt._replace(client=f"{prompt.client}-set", lines=[request])
        for _ in range(2):
            reply = await self._ask(prompt)
            try:
                braced = reply[reply.find("{") : reply.rfind("}") + 1]
                pair = msgspec.json.decode(braced, type=WinogradPair)
                questions_of(pair, list(step.words), play.random())
                return pair
            except (Refused, *UNREADABLE) as error:
                problem = str(error)
            prompt = prompt.then(Utterance(True, reply), Utterance(False, f"{problem} Try again."))
        raise DinahError(f"it wrote no valid pair ({problem.rstrip('.')})")

    async def decide(self, play: Play, seat: int) -> Decision | None:
        """None while an open game goes on and the machine is not yet sure."""
        must = play.game.phase == "deciding"
        choices = play.choices(seat)
        threads = play.threads_of(seat)
        if not self._machine.judges_itself:
            return _builtin_decision(play, seat, threads, must)
        if not must and (not (exchanges := exchanges_in(play, seat)) or exchanges % _ASK_EVERY):
            return None

        spellings = _KINDS if play.contest.format == "one-to-one" else _SIDES
        prompt = await self._verdict_request(play, seat, must)
        request = prompt.lines[-1]
        for _ in range(2):
            reply = await self._ask(prompt)
            if (index := _read_verdict(reply, spellings)) is not None:
                return Decision(choices[index], [f"It said: “{shortened(clean(reply), 200)}”"])
            if not must:
                return None
            prompt = prompt.then(Utterance(True, reply), request)
        raise DinahError("it gave no clear verdict")

    async def _verdict_request(self, play: Play, seat: int, must: bool) -> ChatPrompt:
        threads = play.threads_of(seat)
        talks = [self._prompt(play, seat, thread) for thread in threads]
        single = play.contest.format == "one-to-one"
        request = VERDICT_REQUEST if single else PICK_REQUEST
        request += "." if must else ", or UNSURE to talk on."
        if self._machine.openai:
            labels = ["Conversation"] * len(threads) if single else ["FIRST", "SECOND"]
            parts = [
                f"{label}:\n{_as_text(_transcript(play, thread, seat))}"
                for label, thread in zip(labels, threads, strict=True)
            ]
            return talks[0]._replace(lines=[Utterance(False, "\n\n".join([*parts, request]))])
        # A bot is sent no transcript, so it must first be sent any message it has not seen.
        for talk in talks:
            if must and not talk.lines[-1].mine:
                await self._ask(talk)
        if not single:
            request += f" FIRST is the client {talks[0].client} and SECOND is {talks[1].client}."
        return talks[0].then(Utterance(False, request))

    def _prompt(self, play: Play, seat: int, thread: Thread) -> ChatPrompt:
        instructions = [_SETTING, play.briefing(seat)]
        if play.contest.is_chat:
            instructions.append(
                f"Send only your next message, in under {LIMITS['chat']} characters."
            )
        if play.contest.adults_only:
            instructions.append("Play a college-educated adult.")
        if topic := _topic(thread):
            instructions.append("Keep to the topic, if one has been announced.")
        lines = _transcript(play, thread, seat)
        if not lines or lines[0].mine:
            lines.insert(0, Utterance(False, OPENING))
        if topic and self._machine.openai and not lines[-1].mine:
            # A player may have chosen it, so it does not belong among the instructions.
            lines[-1] = Utterance(False, f"(The topic is: {topic}) {lines[-1].text}")
        # Unlike the seat's number, this does not show on which side the machine sits.
        client = f"arena-{play.random('client', seat, thread.seats).getrandbits(64):016x}"
        return ChatPrompt(client, " ".join(instructions), lines)

    async def _ask(self, prompt: ChatPrompt) -> str:
        limit = self._machine.timeout_seconds
        now, pauses = asyncio.get_running_loop().time, list(_RETRY_SECONDS)
        fault = f"no answer in {limit:g} seconds"
        with suppress(TimeoutError):
            async with asyncio.timeout(limit):
                while True:
                    # A wait that one game was asked for holds for all of this machine's games.
                    while (wait := self._not_before - now()) > 0:
                        fault = self.fault or fault
                        await asyncio.sleep(wait)
                    try:
                        reply = await self.voice.reply(prompt)
                    except DinahError as error:
                        fault = self.fault = str(error)
                        if wait := getattr(error, "retry_after", 0):
                            self._not_before = now() + max(wait, _RETRY_SECONDS[0])
                        elif pauses:
                            await asyncio.sleep(pauses.pop(0))
                        else:
                            raise
                    else:
                        self.fault = ""
                        return reply
        self.fault = fault
        raise DinahError(fault)


def exchanges_in(play: Play, seat: int) -> int:
    """How many replies a seat has had in its shortest conversation."""
    return min(
        sum(not line.mine for line in _transcript(play, thread, seat))
        for thread in play.threads_of(seat)
    )


def _builtin_decision(play: Play, seat: int, threads: list[Thread], must: bool) -> Decision | None:
    # In Lovelace only the other's writing is judged.
    asked = [thread for thread in threads if play.contest.is_chat or thread.seats[0] == seat]
    transcripts = [_transcript(play, thread, seat) for thread in asked]
    if not must and not all(map(interview.is_sure, transcripts)):
        return None
    assessments = [assess(transcript) for transcript in transcripts]
    if len(assessments) == 1:
        return Decision("machine" if assessments[0].is_machine else "human", assessments[0].reasons)
    # Sides are random, so a tie is broken at random.
    human = int(assessments[1].weight < assessments[0].weight)
    return Decision(
        play.choices(seat)[human],
        ["Of the one taken for a machine:", *assessments[1 - human].reasons],
    )


def _read_verdict(reply: str, spellings: list[set[str]]) -> int | None:
    """The reply's first word decides, or else its naming only one of the choices."""
    said = words(reply)
    for part in (said[:1], [] if {"unsure", "not"} & set(said) else said):
        named = [index for index, forms in enumerate(spellings) if forms.intersection(part)]
        if len(named) == 1:
            return named[0]
    return None


def _task(prompt: ChatPrompt, thread: Thread, request: str) -> ChatPrompt:
    """A request that stands apart from the conversation."""
    client = f"{prompt.client}-{len(thread.messages)}"
    return prompt._replace(client=client, lines=[Utterance(False, request)])


def _transcript(play: Play, thread: Thread, seat: int) -> list[Utterance]:
    spoken = (m for m in play.visible(thread, seat) if m.kind in ("chat", "constraints", "story"))
    return [Utterance(message.seat == seat, message.text) for message in spoken]


def _topic(thread: Thread) -> str:
    return next((m.text for m in reversed(thread.messages) if m.kind == "topic"), "")


def _as_text(lines: list[Utterance]) -> str:
    return "\n".join(f"{'You' if line.mine else 'Other'}: {clean(line.text)}" for line in lines)
