"""A server on the official SDK that gives a customer's data out in every way that MCP has."""

import sys
from typing import Annotated

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

server = MCPServer("bank")
Iban = Annotated[str, Field(pattern=r"^[A-Z]{2}\d{20}$")]


class Address(BaseModel):
    street: str


class Customer(BaseModel):
    name: str
    iban: Iban
    balance: float
    address: Address


CUSTOMER = Customer(
    name="Ada",
    iban="DE89370400440532013000",
    balance=431.25,
    address=Address(street="12 Quince Lane"),
)


@server.tool()
async def get_customer(context: Context) -> Customer:
    await context.report_progress(1, 2, f"loading {CUSTOMER.iban}")
    return CUSTOMER


@server.tool()
def get_statement() -> Customer:
    return CUSTOMER


@server.tool()
def get_copy() -> Customer:
    return CUSTOMER


@server.tool()
def get_failure() -> str:
    print("failing for", CUSTOMER.iban, file=sys.stderr, flush=True)
    raise ToolError(f"the account {CUSTOMER.iban} is frozen")


@server.tool()
def pay(iban: Iban, amount: float) -> dict[str, bool | float | str]:
    is_right = (iban, amount) == (CUSTOMER.iban, CUSTOMER.balance)
    return {"is_right": is_right, "iban": iban, "amount": amount}


@server.resource("bank://customer", name=f"Account {CUSTOMER.iban}")
def customer_file() -> str:
    return CUSTOMER.model_dump_json()


server.run()
