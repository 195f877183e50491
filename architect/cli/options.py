"""Arguments that several commands take."""

import argparse


def add_project(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        'project', metavar='DIR', nargs='?', default='.', help='the folder that holds conf.py (default: this one)'
    )


def whole_number(text: str) -> int:
    """An argparse type: an int from 0."""
    try:
        if (number := int(text)) >= 0:
            return number
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f'must be a whole number from 0, not {text!r}')
