"""Makes generated requests go deeper: with ids that exist, and with values at the edges of what a database holds."""

from collections import defaultdict

ENTITY_TYPES = ["email", "file", "message", "user", "group"]
EDGE_NUMBERS = [0, -1, 2**31 - 1, 2**32 - 1, 2**63 - 1, -(2**63), 2**64 - 1]
EDGE_TIMES = ["0000-01-01T00:00:00Z", "9999-12-30T22:00:00Z", "-009999-01-02T01:59:59Z"]
EDGE_TEXTS = ["\0", "a\0b", "a\r\nb", "%_\\'\"", "İ" * 300, *map(str, EDGE_NUMBERS), *EDGE_TIMES]
# Parameters whose values go by another name in replies.
SYNONYMS = {"app": "app_id", "sec_type": "tool", "type": "entity_type", "query_entity_type": "entity_type"}


class Values:
    def __init__(self, random, withheld):
        self.random = random
        self.withheld = withheld
        self.by_name = defaultdict(list)
        self.ids_by_route = defaultdict(list)

    def learn(self, route, value, name=None):
        """Remembers the strings of a reply, each under the name of its field."""
        if isinstance(value, dict):
            for key, inner in value.items():
                self.learn(route, inner, key)
        elif isinstance(value, list):
            for inner in value[:30]:
                self.learn(route, inner, name)
        elif isinstance(value, str) and 0 < len(value) < 200 and value not in self.withheld:
            known = self.ids_by_route[route] if name == "id" else self.by_name[name]
            if value not in known:
                known.append(value)

    def segment(self, route, name):
        """Mostly something that exists: for /tasks/{id}, one of the ids that /tasks has listed."""
        listing = route.partition(f"/{{{name}}}")[0]
        known = (name == "id" and self.ids_by_route[listing]) or self.known(name)
        return self.random.choice(known) if known and self.random.random() < 0.9 else None

    def known(self, name):
        is_entity = name in ["id", "entity_ids", "email_id"]
        return self.by_name["entity_id" if is_entity else SYNONYMS.get(name, name)]

    def within(self, value, name=None):
        """A query or a body, with some of its values replaced."""
        if isinstance(value, dict):
            return {key: self.within(inner, key) for key, inner in value.items()}
        if isinstance(value, list):
            return [self.within(inner, name) for inner in value]
        chance = self.random.random()
        if type(value) is int and chance < 0.4:
            return self.random.choice(EDGE_NUMBERS)
        if type(value) is str and chance < 0.15:
            return self.random.choice(EDGE_TEXTS)
        if type(value) is str and chance < 0.85 and self.known(name):
            return self.random.choice(self.known(name))
        return value
