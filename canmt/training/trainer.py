"""The training loop: updates, validation, early stopping and averaging."""

import math
import time

import numpy as np
import torch

from canmt.errors import InputError
from canmt.model.folder import TRAINING_FOLDER, ModelFolder
from canmt.model.weights import save_tensors, set_weights, weights_of
from canmt.neural.allocator import keep_freed_memory
from canmt.neural.devices import has_bfloat16
from canmt.progress import notice, progress
from canmt.training.config import Schedule
from canmt.training.corpus import Corpus, Pairs
from canmt.training.state import Checkpoints, Validation
from canmt.training.validation import Validator

_SECONDS_BETWEEN_SAVES = 120
_MAX_GRADIENT_NORM = 1.0


def learning_rate(schedule: Schedule, step: int) -> float:
    """The rate of update `step`, from 1. It ignores `max_steps`, so that a run can be extended."""
    if step <= schedule.warmup_steps:
        factor = step / schedule.warmup_steps
    elif schedule.decay_steps:
        factor = (schedule.decay_steps + 1 - step) / (schedule.decay_steps + 1 - schedule.warmup_steps)
    else:
        factor = math.sqrt(schedule.warmup_steps / step)
    return schedule.learning_rate * factor


class Trainer:
    def __init__(
        self, folder: ModelFolder, schedule: Schedule, corpus: Corpus, held_out: Pairs, device: torch.device
    ) -> None:
        self.folder, self.schedule, self.corpus, self.device = folder, schedule, corpus, device
        self.bfloat16 = (
            has_bfloat16(device) if schedule.precision == "auto" else schedule.precision == "bfloat16"
        )
        self._seed_step(0)
        self.network = folder.new_network().to(device).train()
        self.optimizer = torch.optim.AdamW(
            [parameter for parameter in self.network.parameters() if parameter.requires_grad],
            betas=(0.9, 0.98),
            weight_decay=schedule.weight_decay,
            fused=True,
        )
        self.validate = Validator(held_out, folder, device, self.bfloat16)
        self.checkpoints = Checkpoints(folder.path / TRAINING_FOLDER)
        self.progress = self.checkpoints.restore_state(self.network, self.optimizer)

    def stop_reason(self) -> str | None:
        schedule = self.schedule
        if self.progress.validations_since_best() >= schedule.patience:
            return f"{schedule.patience} validations without a lower loss"
        if self.progress.step >= min(schedule.max_steps, schedule.decay_steps or math.inf):
            return "the step limit"
        if self.progress.step and self.progress.seconds >= 60 * (schedule.max_minutes or math.inf):
            return "the time limit"
        return None

    def run(self) -> None:
        keep_freed_memory()
        state, schedule = self.progress, self.schedule
        batches = self.corpus.batches_from(state.step, schedule.batch_tokens, schedule.seed)
        clock = last_save = time.monotonic()
        with progress("training", schedule.max_steps, done=state.step) as advance:
            while not self.stop_reason():
                self._update(next(batches))
                if validated := state.step % schedule.validate_every == 0:
                    self.checkpoints.save_weights(self.network, state.step)
                    state.validations.append(self.validate(self.network, state.step))
                    notice(f"step {state.step}: validation {describe(state.validations[-1])}")
                state.seconds += time.monotonic() - clock
                clock = time.monotonic()
                if validated or self.stop_reason() or clock - last_save > _SECONDS_BETWEEN_SAVES:
                    self.checkpoints.save_state(self.network, self.optimizer, state)
                    self.checkpoints.keep_only([step for window in self._windows() for step in window])
                    last_save = clock
                advance(1, f"loss {' + '.join(f'{loss:.2f}' for loss in state.training_losses[-1] if loss)}")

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
        step = self.progress.step + 1
        self._seed_step(step)
        source, target = self.corpus.batch(indices, self.device)
        tokens = self.network.predicted_tokens(source, target, self.corpus.pad)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            losses = torch.stack(self.network.losses(source, target, self.schedule.label_smoothing))
        (losses.sum() / tokens[0]).backward()
        norm = torch.nn.utils.clip_grad_norm_(self.network.parameters(), _MAX_GRADIENT_NORM, foreach=True)
        if not torch.isfinite(norm + losses.sum()):
            raise InputError(f"the loss is not finite at step {step}; train anew with a lower learning_rate")
        self.optimizer.param_groups[0]["lr"] = learning_rate(self.schedule, step)
        self.optimizer.step()
        self.optimizer.zero_grad()
        self.progress.step = step
        self.progress.target_tokens += tokens[0]
        per_token = [round(loss / count, 4) for loss, count in zip(losses.tolist(), tokens, strict=False)]
        self.progress.training_losses.append(per_token)

    def _seed_step(self, step: int) -> None:
        """Dropout follows from the seed and the step, so a resume needs no generator state."""
        torch.manual_seed(int(np.random.SeedSequence([self.schedule.seed, step]).generate_state(1)[0]))


def describe(validation: Validation) -> str:
    losses = zip(("translation", "reconstruction"), validation.losses, strict=False)
    return ", ".join([f"BLEU {validation.bleu:.1f}", *(f"{name} loss {loss:.3f}" for name, loss in losses)])
