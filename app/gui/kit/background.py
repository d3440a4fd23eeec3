"""Short work off the window's thread. Every result and every failure comes back on it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from ganscope.engines.problems import explain


class Background(QObject):
    """A thread for short work, on which a newer request replaces an older one of the same name."""

    failed = Signal(str)
    _ended = Signal(str, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._executor = ThreadPoolExecutor(1, thread_name_prefix="view")
        self._latest: dict[str, tuple[Future[Any], Callable[[Any], object], Callable[[str], object]]] = {}
        self._closed = False
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return bool(self._latest)

    def awaits(self, name: str) -> bool:
        return name in self._latest

    def run(
        self,
        name: str,
        work: Callable[[], Any],
        done: Callable[[Any], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        if not self._closed:
            self.watch(name, self._executor.submit(work), done, failed)

    def watch(
        self,
        name: str,
        future: Future[Any],
        done: Callable[[Any], object],
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """For work that runs elsewhere."""
        self.forget(name)
        self._latest[name] = future, done, failed or self.failed.emit
        future.add_done_callback(lambda ended: None if self._closed else self._ended.emit(name, ended))

    def forget(self, name: str) -> None:
        if name in self._latest:
            self._latest.pop(name)[0].cancel()

    def wait(self) -> None:
        """Until the work that is under way has ended."""
        if not self._closed:
            self._executor.submit(lambda: None).result()

    def close(self) -> None:
        self._closed = True
        self._latest.clear()
        self._executor.shutdown(cancel_futures=True)

    def _deliver(self, name: str, future: Future[Any]) -> None:
        if name in self._latest and self._latest[name][0] is future:
            _, done, failed = self._latest.pop(name)
            if error := future.exception():
                failed(explain(error))
            else:
                done(future.result())
