"""What the webhook and the chat services share: how a delivery fails, and how long it may take."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, TypeAlias

ANSWER_SECONDS = 10.0

_TRY_AGAIN = {408, 425, 429}
_WRONG_ADDRESS = {401, 404, 405, 410}


@dataclass(frozen=True)
class Failure:
    reason: str  # The address may hold a secret, so this never repeats it.
    status: int | None = None
    retry_after: float = 0  # seconds

    @property
    def may_pass(self) -> bool:
        return self.status is None or self.status >= 500 or self.status in _TRY_AGAIN

    @property
    def is_refusal(self) -> bool:
        """The receiver is there, and may take other stories."""
        return not self.may_pass and self.status not in _WRONG_ADDRESS


Send: TypeAlias = Callable[[dict[str, Any]], Failure | None]


def in_time(attempt: Callable[[], Failure | None]) -> Failure | None:
    """A client's own timeout starts again with every byte. The thread of an attempt that is given up holds up
    no exit, as that of an executor would."""
    outcome: Future[Failure | None] = Future()

    def work() -> None:
        try:
            outcome.set_result(attempt())
        except Exception as error:
            outcome.set_result(Failure(type(error).__name__))

    threading.Thread(target=work, daemon=True).start()
    try:
        return outcome.result(ANSWER_SECONDS)
    except TimeoutError:
        return Failure(f"no answer in {ANSWER_SECONDS:g} s")
