"""A town of two characters. Type "go smith", "go innkeeper", "save", "load", or a remark."""

import json
import random
import sys
from pathlib import Path

from dinah.interpreter import Bot

TOWN = Path(__file__).parent


class Game:
    def __init__(self):
        self.world = {"gold": 20, "bag": [], "near": "smith"}
        services = {"roll": lambda fields: {"die": random.randint(1, 6)}}
        self.people = {
            name: Bot.load(TOWN / name, services=services) for name in ("smith", "innkeeper")
        }

    def go(self, name):
        self.world["near"] = name
        return self.act(self.people[name].event("approach", predicates=self.facts()))

    def say(self, text):
        return self.act(self.people[self.world["near"]].respond(text, predicates=self.facts()))

    def facts(self):
        """The game owns the gold. A character is told of it, and asks for changes by actions."""
        return {"gold": self.world["gold"]}

    def act(self, reply):
        for action in reply.actions:
            match action["name"]:
                case "pay":
                    self.world["gold"] -= int(action["text"])
                case "earn":
                    self.world["gold"] += int(action["text"])
                case "give":
                    self.world["bag"].append(action["text"])
        return reply.text

    def save(self):
        memories = {name: bot.snapshot() for name, bot in self.people.items()}
        return json.dumps([self.world, memories])

    def load(self, saved):
        self.world, memories = json.loads(saved)
        for name, bot in self.people.items():
            bot.restore(memories[name])


def main():
    game = Game()
    saved = game.save()
    for line in sys.stdin:
        match line.split():
            case ["go", name] if name in game.people:
                print(game.go(name))
            case ["save"]:
                saved = game.save()
            case ["load"]:
                game.load(saved)
            case _:
                print(game.say(line))


if __name__ == "__main__":
    main()
