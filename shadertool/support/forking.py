"""Shares batches between this process and forks of it, for work that takes only seconds.

A pool of processes takes a few percent of such a run to load, start and feed.
"""

import os
import pickle
import signal
from collections.abc import Callable, Sequence
from typing import NoReturn, TypeVar

Batch = TypeVar("Batch")
Result = TypeVar("Result")
_TICKET_BYTES = 2


def shared_out(
    work: Callable[[Batch], Result], batches: Sequence[Batch], workers: int
) -> list[Result] | None:
    """None if a worker was killed. The numbers of the batches have to fit in a pipe."""
    tickets, writing = os.pipe()
    os.write(writing, b"".join(number.to_bytes(_TICKET_BYTES) for number in range(len(batches))))
    os.close(writing)

    def take_turns() -> dict[int, Result]:
        done = {}
        while ticket := os.read(tickets, _TICKET_BYTES):
            done[int.from_bytes(ticket)] = work(batches[int.from_bytes(ticket)])
        return done

    answers: dict[int, int] = {}  # the pipe from each worker, by its id
    try:
        for _ in range(workers - 1):
            reading, writing = os.pipe()
            if not (worker := os.fork()):
                _work_and_leave(take_turns, writing, [reading, *answers.values()])
            answers[worker] = reading
            os.close(writing)
        done = take_turns()
        for worker in list(answers):
            with open(answers[worker], "rb", closefd=False) as pipe:
                answer = pipe.read()
            status = os.waitpid(worker, 0)[1]
            os.close(answers.pop(worker))
            if os.WIFSIGNALED(status):
                return None
            done |= {} if status else pickle.loads(answer)
    finally:
        os.close(tickets)
        for worker, reading in answers.items():
            os.kill(worker, signal.SIGKILL)
            os.waitpid(worker, 0)
            os.close(reading)
    # What raised an error in a worker is done again, and raises it here.
    return [done[number] if number in done else work(each) for number, each in enumerate(batches)]


def _work_and_leave(work: Callable[[], object], writing: int, unused: list[int]) -> NoReturn:
    try:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        for each in unused:
            os.close(each)  # or else writing would wait for ever, once the parent has gone
        with open(writing, "wb") as pipe:
            pipe.write(pickle.dumps(work(), pickle.HIGHEST_PROTOCOL))
        os._exit(0)
    finally:
        os._exit(1)
