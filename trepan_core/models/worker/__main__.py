"""The worker's side: load the files, then answer batches until the owner goes."""

import faulthandler
import os
import pickle
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread
from typing import IO, Any

from trepan_core.errors import ModelError
from trepan_core.models.formats import open_files
from trepan_core.models.messages import answering
from trepan_core.models.predictor import Predictor
from trepan_core.models.worker import replies
from trepan_core.startup import collect_seldom


def main() -> None:
    collect_seldom()
    from_owner, to_owner = _private_pipes()
    requests: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(from_owner, requests), daemon=True).start()
    predictor = None
    while True:
        request = requests.get()
        try:
            with answering():
                seconds, content = pickle.loads(request)
            # A model that hangs holding the GIL would outlive a killed owner; this timer needs no GIL.
            faulthandler.dump_traceback_later(seconds + 2, exit=True)
            if predictor is None:
                predictor = open_files(*content)
                replies.send(to_owner, predictor.signature)
            else:
                replies.send(to_owner, _answer(predictor, *content))
        except ModelError as error:
            replies.send(to_owner, error)
        faulthandler.cancel_dump_traceback_later()
        request = content = b""


def _answer(predictor: Predictor, method: str, arguments: tuple[Any, ...]) -> Any:
    with answering(*predictor.signature.notes):
        return getattr(predictor, method)(*arguments)


def _private_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Take the standard streams away from the model, whose printing would garble the replies."""
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    return pipes


def _listen(from_owner: IO[bytes], requests: SimpleQueue[bytes]) -> None:
    """The pipe closes however the owner ends, so this notices even while the model is busy."""
    with suppress(OSError):
        while size := int.from_bytes(from_owner.read(8)):
            requests.put(from_owner.read(size))
    os._exit(0)


if __name__ == "__main__":
    main()
