"""A reader that dies or hangs when its file tells it to."""

import os
import time

from veredas_desktop.corpus.parsers import parse_file


def read_or_misbehave(data, options):
    if data == b"crash":
        os._exit(139)
    if data == b"hang":
        time.sleep(600)
    return parse_file(data, options)
