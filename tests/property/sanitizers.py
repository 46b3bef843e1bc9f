"""What a tool said, apart from a sanitizer that it was built with."""

import re


def said(done):
    """Standard error, less the three lines that ASan prints when a fiber's stack is unwound."""
    return re.sub(r"==\d+==WARNING: ASan is ignoring requested .*\n.*\n.*\n", "", done.stderr)
