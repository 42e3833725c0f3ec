"""The training loop: updates, validation, early stopping and averaging."""

import math
import time

from canmt.model.folder import TRAINING_FOLDER, ModelFolder
from canmt.model.weights import save_tensors, set_weights, weights_of
from canmt.processes import from_main
from canmt.progress import notice, progress
from canmt.training.learner import Learner
from canmt.training.state import Checkpoints, Validation
from canmt.training.text import Pair
from canmt.training.validation import Validator

_SECONDS_BETWEEN_SAVES = 120


class Trainer:
    """Runs in the main process alone, and tells any others each batch."""

    def __init__(self, folder: ModelFolder, learner: Learner, held_out: list[Pair]) -> None:
        self.folder, self.learner = folder, learner
        self.network, self.schedule = learner.network, learner.schedule
        self.validate = Validator(held_out, folder, learner.device, learner.bfloat16)
        self.checkpoints = Checkpoints(folder.path / TRAINING_FOLDER)
        self.progress = self.checkpoints.restore_state(self.network, learner.optimizers)

    def stop_reason(self) -> str | None:
        schedule = self.schedule
        if self.progress.validations_since_best() >= schedule.patience:
            return f"{schedule.patience} validations without a lower loss"
        if self.progress.step >= schedule.last_step:
            return "the step limit"
        if self.progress.step and self.progress.seconds >= 60 * (schedule.max_minutes or math.inf):
            return "the time limit"
        return None

    def run(self) -> None:
        state, schedule = self.progress, self.schedule
        batches = self.learner.corpus.batches_from(state.step, schedule.batch_tokens, schedule.seed)
        clock = last_save = time.monotonic()
        with progress("training", schedule.last_step, done=state.step) as advance:
            while not self.stop_reason():
                self._update(next(batches))
                if validated := state.step % schedule.validate_every == 0:
                    self.checkpoints.save_weights(self.network, state.step)
                    state.validations.append(self.validate(self.network, state.step))
                    notice(f"step {state.step}: validation {describe(state.validations[-1])}")
                state.seconds += time.monotonic() - clock
                clock = time.monotonic()
                if validated or self.stop_reason() or clock - last_save > _SECONDS_BETWEEN_SAVES:
                    self.checkpoints.save_state(self.network, self.learner.optimizers, state)
                    self.checkpoints.keep_only([step for window in self._windows() for step in window])
                    last_save = clock
                advance(1, f"loss {' + '.join(f'{loss:.2f}' for loss in state.training_losses[-1] if loss)}")
        from_main(None)

    def write_model(self) -> tuple[list[int], Validation]:
        """Writes the candidate with the lowest validation loss; returns the steps averaged, and its figures.

        The candidates are the last checkpoints' average, and for runs that were still improving fast
        or had begun to overfit, the last weights and the average that ends at the best checkpoint.
        """
        self.checkpoints.save_weights(self.network, self.progress.step)
        self.network.eval()

        def loss_of(steps: list[int]) -> float:
            set_weights(self.network, self.checkpoints.average(steps))
            return sum(self.validate.losses(self.network))

        chosen = min([*self._windows(), [self.progress.step]], key=loss_of)
        set_weights(self.network, self.checkpoints.average(chosen))
        validation = self.validate(self.network, self.progress.step)
        save_tensors(self.folder.weights, weights_of(self.network))
        return chosen, validation

    def _windows(self) -> list[list[int]]:
        """The steps of the last checkpoints, the present one included, and of those that end at the best."""
        steps = [validation.step for validation in self.progress.validations]
        up_to_best = steps[: len(steps) - self.progress.validations_since_best()]
        windows = (sorted({*steps, self.progress.step}), up_to_best)
        return [window[-self.schedule.average_last :] for window in windows if window]

    def _update(self, indices: list[int]) -> None:
        losses, tokens = self.learner.update(*from_main((self.progress.step + 1, indices)))
        self.progress.step += 1
        self.progress.target_tokens += tokens
        self.progress.training_losses.append([round(loss, 4) for loss in losses])


def describe(validation: Validation) -> str:
    losses = zip(("translation", "reconstruction"), validation.losses, strict=False)
    return ", ".join([f"BLEU {validation.bleu:.1f}", *(f"{name} loss {loss:.3f}" for name, loss in losses)])
