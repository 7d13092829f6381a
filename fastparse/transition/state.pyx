"""Gives Python the actions of state.pxd."""
