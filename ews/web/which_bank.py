"""The page that asks which bank was meant, where several answer to a name."""

from fastapi import Request, Response

from ews.operations import browse
from ews.web.inputs import ROWS_PER_PAGE, address_with, day_asked
from ews.web.responses import bank_address, page


def ask_which_bank(request: Request, text: str) -> Response:
    """Each choice leads to the page that was asked for, with an id in place of the name."""
    asked, as_of = request.query_params, day_asked(request)
    found, total = browse.list_banks(request.app.state.workspace, text, as_of, limit=ROWS_PER_PAGE)

    def choice(bank_id: str) -> str:
        named = asked.getlist("bank")
        if text in map(str.strip, named):
            return address_with(request, bank=[bank_id if e.strip() == text else e for e in named])
        return bank_address(bank_id, as_of)

    return page(
        request, "which_bank", as_of=as_of, text=text, banks=found, total=total, choice=choice
    )
