"""Makes generated requests go deeper: with ids that exist, and with values at the edges of what a database holds."""

from collections import defaultdict

ENTITY_TYPES = ["email", "file", "message", "user", "group"]
EDGE_NUMBERS = [0, -1, 2**31 - 1, 2**32 - 1, 2**63 - 1, -(2**63), 2**64 - 1]
EDGE_TIMES = ["0000-01-01T00:00:00Z", "9999-12-30T22:00:00Z", "-009999-01-02T01:59:59Z"]
EDGE_TEXTS = ["\0", "a\0b", "a\r\nb", "%_\\'\"", "İ" * 300, *map(str, EDGE_NUMBERS), *EDGE_TIMES]
# Parameters whose values go by another name in replies.
SYNONYMS = {
    "app": "app_id",
    "id": "entity_id",
    "entity_ids": "entity_id",
    "query_entity_type": "entity_type",
    "sec_type": "tool",
    "type": "entity_type",
}
# Formats that the document does not describe, and no reply of the sample's shows.
WELL_FORMED = {
    "email": [f"person{number}@fernhollow.example" for number in range(50)],
    "time": ["08:00", "23:59"],
    "time_zone": ["UTC", "Pacific/Kiritimati"],
}


def last_segment(route):
    return route.rpartition("/")[2]


class Values:
    def __init__(self, random, withheld):
        self.random = random
        self.withheld = withheld
        self.by_name = defaultdict(list, {name: list(values) for name, values in WELL_FORMED.items()})
        self.ids_by_list = defaultdict(list)
        self.records_by_route = defaultdict(list)

    def learn(self, route, value, name=None):
        """Remembers the strings of a reply, each under the name of its field."""
        if isinstance(value, dict):
            if name is None or "id" in value:
                self.records_by_route[route].append(value)
            if isinstance(value.get("id"), str) and value["id"] not in self.withheld:
                for list_name in [name, last_segment(route)]:
                    self.ids_by_list[list_name].append(value["id"])
            for key, inner in value.items():
                self.learn(route, inner, key)
        elif isinstance(value, list):
            for inner in value[:30]:
                self.learn(route, inner, name)
        elif isinstance(value, str) and 0 < len(value) < 200 and value not in self.withheld:
            if value not in self.by_name[name]:
                self.by_name[name].append(value)

    def segment(self, route, name):
        """Mostly something that exists: for /tasks/{id}, one of the ids in a list named tasks."""
        listing = route.partition(f"/{{{name}}}")[0]
        known = (name == "id" and self.ids_by_list[last_segment(listing)]) or self.known(name)
        return self.random.choice(known) if known and self.random.random() < 0.9 else None

    def known(self, name):
        return self.by_name[SYNONYMS.get(name, name)]

    def body(self, route, generated):
        """Generated forms are rarely valid as a whole, so half are what the route has returned, with one field changed."""
        records = self.records_by_route[route.removesuffix("/{id}")]
        if not (records and generated and isinstance(generated, dict)) or self.random.random() < 0.5:
            return self.within(generated)
        record = self.random.choice(records)
        kept = {name: record.get(name, value) for name, value in generated.items()}
        changed = self.random.choice(list(generated))
        return kept | {changed: self.within(self.random.choice([generated, kept])[changed], changed)}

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
