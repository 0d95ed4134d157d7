"""What every list says in place of "none" where no bank has been scored."""

from datetime import date

from ews.language import tr


def not_scored(as_of: date | None) -> str:
    if as_of:
        return tr("No run had scored any bank by then, so it is not known which were at risk.")
    return tr("No run has scored the banks yet, so it is not known which are at risk.")
