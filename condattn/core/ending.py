"""Being told to stop."""

import signal
import sys


def clean_up_when_stopped() -> None:
    """Makes `kill`, and a closed terminal, unwind as Ctrl-C does. Python would end at once, and leave its drafts."""
    for each in signal.Signals:
        # Under `nohup`, SIGHUP is ignored, and must stay so. Windows has none.
        if each.name in ("SIGTERM", "SIGHUP") and signal.getsignal(each) == signal.SIG_DFL:
            signal.signal(each, lambda number, _: sys.exit(128 + number))
