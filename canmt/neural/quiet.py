"""Silences what model libraries print about themselves."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def quiet() -> Iterator[None]:
    """No warnings, log lines or loading bars inside the block; afterwards all is as it was."""
    from transformers.utils import logging as transformers_logging

    root, placeholder = logging.getLogger(), logging.NullHandler()
    with warnings.catch_warnings(action="ignore"), ExitStack() as restore:
        restore.callback(logging.disable, root.manager.disable)
        logging.disable(logging.WARNING)
        # Importing COMET configures the root logger, unless that has a handler already.
        root.addHandler(placeholder)
        restore.callback(root.removeHandler, placeholder)
        if transformers_logging.is_progress_bar_enabled():
            transformers_logging.disable_progress_bar()
            restore.callback(transformers_logging.enable_progress_bar)
        yield
