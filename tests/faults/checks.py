"""Holds what the clients approved and were told against the database and the audit log."""

import copy
from collections import defaultdict
from dataclasses import dataclass

from databases import ACCOUNTS, OPENING_BALANCE
from teller import NOT_WRITTEN, Attempt, Transfer

LOGGED_AS_NOT_WRITTEN = NOT_WRITTEN | {"rolled back", "refused"}


@dataclass
class Evidence:
    transfers: list
    totals: set  # Each sum of all balances that a client has read.
    legs: list  # Of (transfer, account, amount), in the order in which they were written.
    balances: dict
    log: list
    verdict_on_chain: str  # Empty if `audit verify` passes.

    def legs_by_transfer(self):
        found = defaultdict(list)
        for name, account, amount in self.legs:
            found[name].append((account, amount))
        return found

    def written(self):
        names = self.legs_by_transfer()
        return [transfer for transfer in self.transfers if transfer.name in names]

    def steps_by_write(self):
        found = defaultdict(list)
        for entry in self.log:
            if "approval_id" in entry and entry["outcome"] not in ("joined", "previewed"):
                if entry["tool"] != "get_write_status":
                    found[entry["approval_id"]].append(entry)
        return found


def unapproved(evidence):
    for name in evidence.legs_by_transfer().keys() - {each.name for each in evidence.transfers}:
        yield f"{name} is written, and nobody sent it"
    for transfer in evidence.written():
        if not any(attempt.is_approved for attempt in transfer.attempts):
            yield f"written without approval: {transfer}"


def not_as_shown(evidence):
    balances = defaultdict(lambda: OPENING_BALANCE)
    before = defaultdict(dict)
    for name, account, amount in evidence.legs:
        before[name][account] = balances[account]
        balances[account] += amount
    for transfer in evidence.written():
        shown = [attempt.shown for attempt in transfer.attempts if attempt.is_approved]
        # A form without rows, as during an outage, promises none.
        if shown and all(shown) and before[transfer.name] not in shown:
            yield f"written over the balances {before[transfer.name]}: {transfer}"


def doubled(evidence):
    for name, legs in evidence.legs_by_transfer().items():
        if len(set(legs)) < len(legs):
            yield f"{name} has the legs {legs}"


def partial(evidence):
    legs = evidence.legs_by_transfer()
    for transfer in evidence.written():
        if set(legs[transfer.name]) != set(transfer.legs):
            yield f"only {legs[transfer.name]} is there of {transfer}"
    expected = dict.fromkeys(range(ACCOUNTS), OPENING_BALANCE)
    for _, account, amount in evidence.legs:
        expected[account] += amount
    for account, balance in expected.items() - evidence.balances.items():
        yield f"account {account} holds {evidence.balances[account]}; its legs make {balance}"
    for total in evidence.totals - {ACCOUNTS * OPENING_BALANCE}:
        yield f"a client read the total {total}"


def wrong_reply(evidence):
    legs = evidence.legs_by_transfer()
    for transfer in evidence.transfers:
        if transfer.name not in legs:
            if any(attempt.was_told({"committed"}) for attempt in transfer.attempts):
                yield f"told committed, and not there: {transfer}"
        elif all(attempt.was_told(NOT_WRITTEN) for attempt in transfer.attempts):
            yield f"told not written, and there: {transfer}"


def broken_chain(evidence):
    if evidence.verdict_on_chain:
        yield evidence.verdict_on_chain


def log_disagrees(evidence):
    legs = evidence.legs_by_transfer()
    writes = evidence.steps_by_write()
    accounted_for = set()
    for approval_id, steps in writes.items():
        outcomes = [step["outcome"] for step in steps]
        names = {statement["params"][0] for step in steps for statement in step["statements"]
                 if statement["query"].startswith("INSERT")}
        if outcomes[-1] not in LOGGED_AS_NOT_WRITTEN | {"committed", "unknown"}:
            yield f"{approval_id} has no ending: {outcomes}"
        if outcomes[-1] == "committed" and not (names and names <= legs.keys()):
            yield f"{approval_id} is logged as committed, and {names} is not there"
        if outcomes[-1] in ("committed", "unknown") and "committing" in outcomes:
            accounted_for |= names
            if "asked" in outcomes and "approved" not in outcomes:
                yield f"{approval_id} is logged without its approval: {outcomes}"
    for name in legs.keys() - accounted_for:
        yield f"{name} is there, and the log has no commit of it"
    for attempt in (each for transfer in evidence.transfers for each in transfer.attempts):
        # Entries that a crash caught in memory are lost, but never those of a commit.
        ending = [step["outcome"] for step in writes.get(attempt.approval_id, [])][-1:]
        if attempt.was_told(NOT_WRITTEN) and ending == ["committed"]:
            yield f"logged as committed: {attempt}"


CHECKS = [unapproved, not_as_shown, doubled, partial, wrong_reply, broken_chain, log_disagrees]


def problems_in(evidence):
    return [f"{check.__name__}: {problem}" for check in CHECKS for problem in check(evidence)]


def blind_checks(sound, verdict_on_changed_chain):
    """Spoils sound evidence in one way after another, and names each that goes unnoticed."""
    name = sound.written()[0].name
    legs = sound.legs_by_transfer()[name]
    others = [leg for leg in sound.legs if leg[0] != name]
    committed = next(entry for entry in sound.log if entry["outcome"] == "committed")

    def attempted(**attempt):
        return {"transfers": [Transfer(name, legs, False, [Attempt(**attempt)])]}

    def relogged(outcome):
        return {"log": [each | {"outcome": outcome} if each is committed else each
                        for each in sound.log]}

    spoilings = [
        (unapproved, "without approval", attempted(is_approved=False)),
        (not_as_shown, "written over", attempted(is_approved=True, shown={legs[0][0]: 1})),
        (doubled, name, {"legs": sound.legs + [(name, *leg) for leg in legs]}),
        (partial, "only", {"legs": others + [(name, *legs[0])]}),
        (partial, "account 0", {"balances": sound.balances | {0: -1}}),
        (partial, "total", {"totals": {1}}),
        (wrong_reply, "and there", attempted(replies=[("failed", "")])),
        (wrong_reply, "not there", attempted(replies=[("committed", "")]) | {"legs": others}),
        (broken_chain, "", {"verdict_on_chain": verdict_on_changed_chain}),
        (log_disagrees, "no commit of it", relogged("rolled back")),
        (log_disagrees, "no ending", relogged("committing")),
        (log_disagrees, "is not there", {"legs": []}),
    ]
    for check, words, changes in spoilings:
        spoiled = copy.copy(sound)
        vars(spoiled).update(changes)
        if not any(words in problem for problem in check(spoiled)):
            yield f"{check.__name__} did not notice a change of {', '.join(changes)}"
