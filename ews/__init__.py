"""An early-warning system for bank supervisors."""

__version__ = "0.1.0"
