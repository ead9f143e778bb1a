"""A file for each command: what it takes and prints.

Each imports the layers below only when it runs, so that no command pays for another.
"""
