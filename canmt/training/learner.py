"""One update of the network, from a batch that processes and passes share."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import AdamW, Optimizer

from canmt.errors import InputError
from canmt.model.folder import ModelFolder
from canmt.model.network import Network
from canmt.neural.allocator import keep_freed_memory
from canmt.neural.devices import has_bfloat16
from canmt.processes import add_up, own_share, process_count
from canmt.training.config import Schedule
from canmt.training.corpus import Corpus
from canmt.training.muon import Muon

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


def _optimizers(network: Network, schedule: Schedule) -> dict[str, Optimizer]:
    """By their names in a checkpoint. Muon takes the layers' matrices, and AdamW all else."""
    matrices = set()
    if schedule.optimizer == "muon":
        layers = (module for name, module in network.named_modules() if not name.endswith("lm_head"))
        matrices = {layer.weight for layer in layers if isinstance(layer, nn.Linear)}
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    others = [parameter for parameter in trained if parameter not in matrices]
    optimizers: dict[str, Optimizer] = {
        "optimizer": AdamW(others, betas=(0.9, 0.98), weight_decay=schedule.weight_decay, fused=True)
    }
    if matrices:
        optimizers["muon"] = Muon((each for each in trained if each in matrices), schedule.weight_decay)
    return optimizers


class Learner:
    """Every process has one. All start from the same weights and apply the same summed gradient."""

    def __init__(self, folder: ModelFolder, schedule: Schedule, corpus: Corpus, device: torch.device) -> None:
        self.schedule, self.corpus, self.device = schedule, corpus, device
        self.bfloat16 = (
            has_bfloat16(device) if schedule.precision == "auto" else schedule.precision == "bfloat16"
        )
        keep_freed_memory()
        self._seed(step=0, part=0)
        self.network = folder.new_network().to(device).train()
        self.parameters = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        self.optimizers = _optimizers(self.network, schedule)

    def update(self, step: int, indices: list[int]) -> tuple[list[float], int]:
        """Returns each loss per token, and the number of target tokens."""
        tokens = int(self.corpus.spans(indices, 1)[1].sum())
        parts = process_count() * math.ceil(
            self.schedule.batch_tokens / (process_count() * self.schedule.pass_tokens)
        )
        try:
            passes = [self._pass(step, part, indices, parts, tokens) for part in own_share(range(parts))]
        except torch.OutOfMemoryError:
            raise InputError(
                f"{self.device} ran out of memory; go on with a lower --pass-tokens than "
                f"{self.schedule.pass_tokens}, which leaves the batch as it is"
            ) from None
        sums = torch.stack(passes).sum(0)
        add_up([sums, *(parameter.grad for parameter in self.parameters if parameter.grad is not None)])
        norm = torch.nn.utils.clip_grad_norm_(self.parameters, _MAX_GRADIENT_NORM, foreach=True)
        if not torch.isfinite(norm + sums.sum()):
            raise InputError(f"the loss is not finite at step {step}; train anew with a lower learning_rate")
        for optimizer in self.optimizers.values():
            optimizer.param_groups[0]["lr"] = learning_rate(self.schedule, step)
            optimizer.step()
            optimizer.zero_grad()
        return (sums[0] / sums[1]).tolist(), tokens

    def _pass(self, step: int, part: int, indices: list[int], parts: int, tokens: int) -> Tensor:
        """Adds one part's gradient; returns its summed losses above their token counts."""
        self._seed(step, part)
        # With fewer pairs than parts, a process still needs gradients to exchange: zeros.
        own = indices[part::parts]
        source, target = self.corpus.batch(own or indices[:1], self.device)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16):
            losses = torch.stack(self.network.losses(source, target, self.schedule.label_smoothing))
        (losses.sum() * bool(own) / tokens).backward()
        counts = self.network.predicted_tokens(source, target, self.corpus.pad)[: len(losses)]
        return torch.stack([losses.detach(), losses.new_tensor(counts)]) * bool(own)

    def _seed(self, step: int, part: int) -> None:
        """Dropout follows from the seed and the step, so a resume needs no generator state."""
        torch.manual_seed(int(np.random.SeedSequence([self.schedule.seed, step, part]).generate_state(1)[0]))
