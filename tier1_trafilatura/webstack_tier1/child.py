"""A converter process: pickled jobs on standard input, pickled results on standard output.

It writes one byte when it is ready. A site's first page may be waiting for that, so it imports little.
Its argument is the resident size, in bytes, at which the pool would replace it.
"""

import ctypes
import gc
import os
import pickle
import resource
import select
import signal
import sys
import threading
from contextlib import redirect_stderr, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, TextIO

if TYPE_CHECKING:
    from webstack_common.failures import Failure
    from webstack_common.wire import ConvertOptions, Document, Snapshot

YOUNG_OBJECTS = 50_000
"""A page makes thousands, and frees nearly all without the garbage collector."""
_MAX_SECONDS = 120
_MAX_MEMORY_BYTES = 2 * 1024**3
_TOO_COMPLEX = "The content is too complex to convert. Use another source."
# Long enough for the block model to be asked.
_SAMPLE = b"<title>Tides</title><h1>Tides</h1><a href=/>Home</a><p>" + b"The tide turns twice a day. " * 60


class _HeavyError(BaseException):
    """Not an `Exception`, which a parser might catch."""


class _Worker:
    def __init__(self, log: TextIO) -> None:
        self._log = log
        self._may_be_heavy = True

    def warm_up(self) -> None:
        """Imports the converter and loads its model, while the first page is still on its way."""
        from webstack_common.wire import ConvertOptions, Snapshot

        gc.disable()
        sample = Snapshot(url="http://sample.invalid/", content_type="text/html", body=_SAMPLE)
        self.work(sample, ConvertOptions(), may_be_heavy=False)
        gc.freeze()  # What the imports made stays, and need not be searched for garbage.
        gc.set_threshold(YOUNG_OBJECTS)
        gc.enable()
        sys.addaudithook(self._notice_program)

    def work(
        self, snapshot: "Snapshot", options: "ConvertOptions", may_be_heavy: bool
    ) -> "Document | Failure | None":
        """None if the job is heavy and may not be."""
        from webstack_common.failures import Failure, Reason
        from webstack_tier1.convert import convert
        from webstack_tier1.weigh import is_heavy

        self._may_be_heavy = may_be_heavy
        signal.alarm(_MAX_SECONDS)  # Ends even a parser that never lets another thread run.
        try:
            return convert(snapshot, options) if may_be_heavy or not is_heavy(snapshot, options) else None
        except _HeavyError:
            return None
        except (MemoryError, RecursionError):
            return Failure(Reason.TOO_LARGE, _TOO_COMPLEX)
        except Exception:
            _log_exception("conversion_failed", self._log)
            return Failure(Reason.PARSE_FAILED)
        finally:
            signal.alarm(0)

    def _notice_program(self, event: str, _: object) -> None:
        """Another program, such as Tesseract, takes seconds, and the pool cannot see what it uses."""
        if event == "subprocess.Popen" and not self._may_be_heavy:
            raise _HeavyError


def main() -> None:
    jobs, results, log = _take_streams()
    try:
        _confine()
        threading.Thread(target=_end_with_parent, args=(jobs,), daemon=True).start()
        worker = _Worker(log)
        worker.warm_up()
        os.nice(10)  # Cache hits in the router go first. Any earlier, and a busy machine starves our start.
        with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):  # The parent has gone.
            results.write(b".")
            while True:
                results.flush()
                result = pickle.dumps(worker.work(*pickle.load(jobs)))
                _shrink_to(int(sys.argv[1]))
                results.write(result)
    except Exception:
        _log_exception("uncaught_exception", log)
        sys.exit(1)


def _shrink_to(resident_bytes: int) -> None:
    """The allocator keeps what a large page has freed, and a new process costs as much as 25 pages."""
    with suppress(OSError, AttributeError):  # Only Linux with glibc has both.
        if int(Path("/proc/self/statm").read_bytes().split()[1]) * resource.getpagesize() >= resident_bytes:
            ctypes.CDLL(None).malloc_trim(0)


def _take_streams() -> tuple[BinaryIO, BinaryIO, TextIO]:
    """What a parser prints may quote the page, so it goes nowhere. Our own log goes on."""
    streams = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), os.fdopen(os.dup(2), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    return streams


def _log_exception(event: str, log: TextIO) -> None:
    import structlog  # A fifth of our start, and seldom needed.

    from webstack_common.logs import configure_logging

    configure_logging("error")
    with redirect_stderr(log):
        structlog.get_logger().exception(event)


def _confine() -> None:
    # systemd signals every process of a service. The service drains first, and we end when it does.
    signal.signal(signal.SIGTERM, lambda *_: None)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A core file would put the page and its URL on disk.
    with suppress(ValueError):  # macOS has no such limit, and a lower one may be set already.
        resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))


def _end_with_parent(jobs: BinaryIO) -> None:
    hang_up = select.poll()
    hang_up.register(jobs, select.POLLHUP)
    hang_up.poll()
    os._exit(0)


if __name__ == "__main__":
    main()
