"""Starts the command. It imports next to nothing, as Ctrl-C gives a traceback until `main` has begun."""

import gc
import os
import signal


def main() -> None:
    # There is nothing to clean up yet, so Ctrl-C may simply end the process. A background job ignores it.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Idle BLAS threads spin when NumPy loads, and --threads is how we use more cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # else collections during the imports slow the start

    from fastparse.cli.group import cli
    from fastparse.cli.interrupts import stop_promptly
    from fastparse.cli.streams import abandon_output, replace_closed_streams, write_utf8

    replace_closed_streams()
    write_utf8()
    stop_promptly()
    try:
        cli(prog_name="fastparse")
    except SystemExit as end:
        if end.code:
            abandon_output()
        raise
    finally:
        gc.freeze()  # the interpreter would search every object for cycles before it exits
