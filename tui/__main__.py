"""Runs the command line as `python -m retrievegpt.tui`."""

from retrievegpt.tui.cli import main

main()
