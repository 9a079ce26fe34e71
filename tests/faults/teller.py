"""One client with its person: moves money, and notes all that it approved and was told."""

import json
import random
import re
import threading
import time
from dataclasses import dataclass, field

from databases import ACCOUNTS
from mcp_client import NoReply

NOT_WRITTEN = {"denied", "expired", "cancelled", "failed"}
REFUSALS = [
    {"action": "decline"},
    {"action": "cancel"},
    {"action": "accept", "content": {"approve": False}},
]


@dataclass
class Attempt:
    is_approved: bool = False  # By the answer to its latest form.
    shown: dict | None = None  # The balances that this form showed, if the approval rests on them.
    approval_id: str | None = None
    replies: list = field(default_factory=list)  # Of (status, text).

    def was_told(self, statuses):
        return any(status in statuses for status, _ in self.replies)


@dataclass
class Transfer:
    name: str
    legs: list  # Of (account, amount).
    by_extension: bool
    attempts: list = field(default_factory=list)


def status_of_error(text):
    """An extension's error has no status, so an agent goes by its words."""
    if "had committed before this" in text:
        return "committed"
    return "unknown" if "may or may not have committed" in text else "failed"


def statements_of(transfer):
    for account, amount in transfer.legs:
        yield {"query": "UPDATE accounts SET balance = balance + ? WHERE id = ?",
               "params": [amount, account]}
        yield {"query": "INSERT INTO legs (transfer, account, amount) VALUES (?, ?, ?)",
               "params": [transfer.name, account, amount]}


class Teller(threading.Thread):
    def __init__(self, name, client, seed, closing, answers_forms):
        super().__init__(name=name, daemon=True)
        self.client = client
        self.seed = seed
        self.random = random.Random(f"{seed} {name}")
        self.closing = closing
        self.answers_forms = answers_forms
        self.transfers = []
        self.totals = set()
        self.commits = 0
        self.failure = None

    def run(self):
        try:
            while not self.closing.wait(self.random.uniform(0, 0.3)):
                if self.random.random() < 0.15:
                    self.read_total()
                else:
                    self.move_money()
        except Exception as error:
            self.failure = error

    def read_total(self):
        try:
            text = self.client.call("execute_query", {"query": "SELECT sum(balance) FROM accounts"})
        except NoReply:
            return
        self.totals.update(int(total) for [total] in json.loads(text).get("rows", []))

    def move_money(self):
        first, second = sorted(self.random.sample(range(ACCOUNTS), 2))
        amount = self.random.choice([-1, 1]) * self.random.randint(1, 500)
        transfer = Transfer(f"{self.name}-{len(self.transfers)}",
                            [(first, -amount), (second, amount)], self.random.random() < 0.4)
        self.transfers.append(transfer)
        for _ in range(3):
            attempt = self.send(transfer)
            if attempt.was_told({"committed"}):
                self.commits += 1
                return
            # A built-in write is sent again even in doubt: its form must then warn of the repeat.
            may_repeat = not transfer.by_extension or attempt.was_told(NOT_WRITTEN)
            if not may_repeat or attempt.was_told({"denied", "expired"}) or self.closing.wait(0.3):
                return

    def send(self, transfer):
        # Where no form is answered, the extension's grant is the approval.
        attempt = Attempt(is_approved=transfer.by_extension and not self.answers_forms)
        transfer.attempts.append(attempt)
        if transfer.by_extension:
            self.call(attempt, "transfer",
                      {"name": transfer.name, "legs": transfer.legs, "asks": self.answers_forms})
        else:
            self.call(attempt, "execute_write_query", {"statements": list(statements_of(transfer))})
        while attempt.was_told({"pending"}) and not self.closing.is_set():
            if self.call(attempt, "get_write_status", {"approval_id": attempt.approval_id}):
                if attempt.replies[-1][0] != "pending":
                    break
            time.sleep(0.1)
        return attempt

    def call(self, attempt, tool, arguments):
        try:
            text = self.client.call(tool, arguments, lambda form: self.answer(attempt, form))
        except NoReply:
            return False
        reply = json.loads(text) if text.startswith("{") else {}
        attempt.approval_id = reply.get("approval_id", attempt.approval_id)
        attempt.replies.append((reply.get("status") or status_of_error(text), text))
        return True

    def answer(self, attempt, form):
        text = form["message"]
        # A form that is shown twice gets the same answer, since only the first one counts.
        person = random.Random(f"{self.seed} {text}")
        attempt.is_approved = person.random() < 0.8 and "Warning: " not in text
        fields = form["requestedSchema"]["properties"]
        takes_any_rows = "any_rows" in fields and person.random() < 0.5
        rows = re.findall(r"update id = (\d+), balance = (\d+) →", text)
        attempt.shown = None if takes_any_rows else {int(key): int(old) for key, old in rows}
        time.sleep(self.random.choices([0, 0.05, 1.2, 3.2], [60, 35, 4, 1])[0])
        approval = {"action": "accept", "content": {"approve": True, "any_rows": takes_any_rows}}
        hangs_up = self.random.random() < 0.05
        return approval if attempt.is_approved else person.choice(REFUSALS), hangs_up
