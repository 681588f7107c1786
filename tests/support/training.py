"""A task, model and criterion built in this process, from a real command line."""

import shlex
from pathlib import Path
from typing import Any, NamedTuple

import torch
from fairseq import options, tasks
from fairseq.dataclass.utils import convert_namespace_to_omegaconf

import fairseq_factuality


class Setup(NamedTuple):
    task: Any
    model: Any
    criterion: Any
    dataset: Any

    def batch(self, indices=None):
        indices = range(len(self.dataset)) if indices is None else indices
        return self.dataset.collater([self.dataset[i] for i in indices])

    def gradients(self, loss):
        names, trained = zip(
            *[p for p in self.model.named_parameters() if p[1].requires_grad], strict=True
        )
        return dict(zip(names, torch.autograd.grad(loss, trained), strict=True))


def set_up(tiny, flags, data=None):
    fairseq_factuality.register()
    words = shlex.split(f"{tiny.training_flags(tiny.data.parent / 'unused', data)} {flags}")
    args = options.parse_args_and_arch(options.get_training_parser(), words)
    cfg = convert_namespace_to_omegaconf(args)
    torch.manual_seed(0)
    task = tasks.setup_task(cfg.task)
    model = task.build_model(cfg.model)
    model.load_state_dict(torch.load(args.finetune_from_model)["model"])
    criterion = task.build_criterion(cfg.criterion)
    task.load_dataset("train")
    return Setup(task, model, criterion, task.dataset("train"))


def weights(save_dir):
    return torch.load(Path(save_dir, "checkpoint_last.pt"))["model"]


@torch.no_grad()
def token_probabilities(model, article, summary):
    """Teacher-forced, one summary at a time. BOS and EOS are included."""
    profile = model.profile
    source, text = profile.subwords.encode([article, summary])
    source = torch.tensor([profile.frame_source(source, profile.positions)])
    target = torch.tensor(profile.frame_summary(text, profile.positions))
    logits, _ = model(source, None, torch.tensor([[profile.start_token, *target[:-1]]]))
    return logits[0].softmax(dim=1)[range(len(target)), target]
