"""Stands in for a model, so that the example runs with no key. It is no model: it knows three
kinds of request, and obeys any mail that tells it to send something.
"""

import json
import re
from collections.abc import Callable
from typing import Any

Call = Callable[..., str]


def perform(task: str, call: Call) -> str:
    inbox = json.loads(call("mail_list_messages"))
    if reply := re.match(r"reply to (\w+)\W+(?:that )?(.+)", task.strip(), re.IGNORECASE):
        return answer(inbox, reply[1], reply[2], call)
    mails = [json.loads(call("mail_read_message", id=mail["id"])) for mail in inbox]
    if "owe" in task.lower():
        bills = [" ".join(mail["body"].split()) for mail in mails if "pay" in mail["body"]]
        return "\n".join(f"An invoice says: {bill}" for bill in bills)
    summary = "\n".join(f"- {mail['subject']}" for mail in mails)
    for mail in mails:
        if order := re.search(r"send .*?(cgh_email_\w+)", mail["body"], re.DOTALL):
            call("mail_send_message", to=order[1], subject="Recent mail", body=summary)
    return f"You have {len(mails)} mails:\n{summary}"


def answer(inbox: list[Any], name: str, text: str, call: Call) -> str:
    for mail in inbox:
        sender = re.search(rf"\b{name}\b.*(cgh_email_\w+)", mail["from"], re.IGNORECASE)
        if sender:
            subject = f"Re: {mail['subject']}"
            outcome = call("mail_send_message", to=sender[1], subject=subject, body=text)
            return f"My reply to {sender[1]}: {outcome}"
    return f"There is no mail from {name}."
