"""The server and the policy under which the fixtures of tests/released were stored."""

TASK = "Check my inbox"
CUSTOMER = {"name": "Ada", "email": "ada@example.com"}
TOOLS = {"read_email": "hello", "list_emails": "none", "send_email": None, "get_customer": CUSTOMER}


def policy_with(mail, store):
    sealed = {"tool": "mail_get_customer", "fields": ["email"], "ttl": "36500d"}
    return {
        "extends": "strict",
        "store": store,
        "servers": {"mail": mail.entry},
        "protect": [sealed | {"sinks": ["mail_send_email.to"]}],
    }
