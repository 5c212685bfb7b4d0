"""The soak's DNS renames and moves. Each apply has a provider of its own, as separate configurations do."""

from tests.failures.subjects import SUBJECTS
from tests.services.dns.zone import LiveZone

NAMES = [f"m{number}.moves.example." for number in range(5)]
ONE, MANY = "google_dns_record_set", "stratiform_dns_records"


def _held(state):
    return set(state.get("records", [state.get("name")])) if state else set()


def _may_list_changes(fault):
    """Without that permission, a takeover by another configuration is not seen."""
    return fault.get("status") != 403 or "reason" in fault


class Moves:
    def __init__(self, soak, new_slot):
        self.soak = soak
        self.new_slot = new_slot
        self.zone = LiveZone.create(soak.sandbox, "moves", "moves.example.")
        self.wanted = {}
        """For each block, its names and their values."""

    def step(self):
        """One edit, applied under faults and then without. The blocks that it touches take their turns at random."""
        chance = self.soak.chance
        touched = self._edit(chance)
        for faulty in (True, False):
            for slot in chance.sample(touched, len(touched)):
                others = [other for other in self.wanted if other is not slot]
                theirs = {name for other in others for name in _held(other.resource.state) & self.wanted[other].keys()}
                theirs &= self.zone.values().keys()
                story = self.soak.apply_under_faults(slot, _may_list_changes) if faulty else slot.apply().errors
                assert faulty or not story, story
                assert theirs <= self.zone.values().keys(), f"Deleted another block's record: {story}"
        self.wanted = {slot: records for slot, records in self.wanted.items() if records}
        assert self.zone.values() == {name: each[name] for each in self.wanted.values() for name in each}

    def _edit(self, chance):
        name = chance.choice(NAMES)
        giver = next((slot for slot, records in self.wanted.items() if name in records), None)
        moved = {name: ["10.9.0.1"]}
        if giver:
            names = list(self.wanted[giver]) if chance.random() < 0.5 else [name]
            moved = {name: self.wanted[giver].pop(name) for name in names}
        if chance.random() < 0.3:
            moved[name] = [f"10.9.0.{chance.randint(2, 9)}"]
        takers = [slot for slot in self.wanted if slot is not giver and slot.subject.type == MANY]
        kinds = [MANY, ONE] if len(moved) == 1 else [MANY]
        taker = chance.choice([*takers, *(self.new_slot(SUBJECTS[kind], self.soak.driver) for kind in kinds)])
        self.wanted.setdefault(taker, {}).update(moved)
        touched = [slot for slot in (giver, taker) if slot]
        for slot in touched:
            slot.config = self._config(slot.subject.type, self.wanted[slot])
        self.soak.tally["DNS renames and moves"] += bool(giver)
        return touched

    def _config(self, kind, records):
        common = {"managed_zone": "moves", "type": "A", "ttl": 60, "overwrite": True}
        for name, values in records.items():
            return common | ({"records": dict(records)} if kind == MANY else {"name": name, "rrdatas": values})
        return None
