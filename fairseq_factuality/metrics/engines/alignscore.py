"""AlignScore's checkpoints, which are Lightning files, as a pair classifier."""

import pickle
from functools import cached_property
from pathlib import Path
from typing import Any

from ...corpus.journal import identity_of
from ...errors import InputError
from ...models.hub import load_tokenizer, transformers_for
from .pairs import PairClassifier

_RENAMED = {
    "base_model.pooler.dense.": "classifier.dense.",  # the same tanh layer on the first token
    "base_model.": "roberta.",
    "tri_layer.": "classifier.out_proj.",
}


class AlignScoreClassifier(PairClassifier):
    """Its name is a .ckpt file, or a hub repository followed by one."""

    @cached_property
    def _file(self) -> Path:
        if Path(self.name).is_file():
            return Path(self.name)
        with transformers_for(self.name) as transformers:
            return Path(transformers.utils.cached_file(*self.name.rsplit("/", 1)))

    @cached_property
    def identity(self) -> Any:
        return identity_of(self._file)

    @cached_property
    def _weights(self) -> dict[str, Any]:
        import torch

        try:
            saved = torch.load(self._file, "cpu", weights_only=True)["state_dict"]
        except (pickle.UnpicklingError, RuntimeError, KeyError):
            raise InputError(
                f"{self._file} is not an AlignScore checkpoint of tensors and plain values. Save "
                'its "state_dict" alone, under that key.'
            ) from None
        weights = {}
        for name, tensor in saved.items():
            prefix = next((prefix for prefix in _RENAMED if name.startswith(prefix)), None)
            if prefix and not name.endswith("position_ids"):
                weights[_RENAMED[prefix] + name.removeprefix(prefix)] = tensor
        return weights

    @cached_property
    def _backbone(self) -> str:
        """The file holds neither a configuration nor a tokenizer. They may lie beside it."""
        if (self._file.parent / "config.json").is_file() and Path(self.name).is_file():
            return str(self._file.parent)
        is_large = self._weights["classifier.out_proj.weight"].size(1) == 1024
        return f"FacebookAI/roberta-{'large' if is_large else 'base'}"

    @cached_property
    def config(self) -> Any:
        labels = dict(enumerate(["aligned", "neutral", "contradiction"]))
        with transformers_for(self._backbone) as transformers:
            return transformers.RobertaConfig.from_pretrained(
                self._backbone, id2label=labels, architectures=None
            )

    @cached_property
    def tokenizer(self) -> Any:
        return load_tokenizer(self._backbone)

    @cached_property
    def model(self) -> Any:
        with transformers_for(self.name) as transformers:
            model = transformers.RobertaForSequenceClassification(self.config)
        model.load_state_dict(self._weights)
        return model.to(self.device.name, self.device.dtype()).eval()
