"""Gives Python the enumerations of node.pxd."""
