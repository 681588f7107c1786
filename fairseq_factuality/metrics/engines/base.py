"""Running a model over many inputs: each once, by length, and saved batch by batch."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from ... import __version__
from ...corpus.journal import identity_of
from ...models.devices import Device
from ...models.hub import load_pretrained, load_tokenizer, transformers_for
from ...streams import chunked, with_progress
from .cache import Cache

Item = tuple[Any, ...]  # its strings are what the model reads

_CPU_TOKENS, _GPU_TOKENS = 2048, 32_768
_SORTED_TOGETHER = 16_384
_USUAL_WINDOW = 512


class Engine:
    auto_class: ClassVar[str]

    def __init__(self, name: str, device: Device, cache: Cache) -> None:
        self.name, self.device, self.cache = name, device, cache
        self.cuts = 0  # inputs that were longer than the model's window

    @cached_property
    def config(self) -> Any:
        with transformers_for(self.name) as transformers:
            return transformers.AutoConfig.from_pretrained(self.name, trust_remote_code=False)

    @cached_property
    def tokenizer(self) -> Any:
        return load_tokenizer(self.name)

    @cached_property
    def model(self) -> Any:
        return load_pretrained(self.name, self.auto_class, self.device)

    @property
    def follows_instructions(self) -> bool:
        """It has to be told the task, where the authors' models were trained for theirs."""
        return Path(self.name).name.lower().startswith("flan-")

    def window(self, most: int = _USUAL_WINDOW) -> int:
        positions = getattr(self.config, "max_position_embeddings", None)
        if positions is None or getattr(self.config, "relative_attention", False):
            return most
        return min(most, positions - 2 * ("roberta" in self.config.model_type))

    @cached_property
    def identity(self) -> Any:
        """Changes when the model does."""
        if Path(self.name).exists():
            return identity_of(self.name)
        with transformers_for(self.name) as transformers:
            return transformers.utils.cached_file(self.name, "config.json")  # names its commit

    def run(
        self,
        task: Any,
        items: Sequence[Item],
        compute: Callable[[list[Item]], Sequence[Any]],
        *,
        window: int,
        rows_each: int = 1,
    ) -> list[Any]:
        """What `compute` gives for each item, as JSON values. `task` is all else it depends on."""
        if not items:
            return []
        prefix = Cache.key(__version__, self.identity, self.device.precision, task, window).hex()
        found: dict[Item, Any] = {}
        for chunk in chunked(dict.fromkeys(items), _SORTED_TOGETHER):
            keys = {item: Cache.key(prefix, item) for item in chunk}
            found |= {item: self.cache.get(key) for item, key in keys.items()}
            if missing := [item for item in chunk if found[item] is None]:
                import torch

                lengths = dict(zip(missing, self._lengths(missing), strict=True))
                batches = list(self._batches(lengths, window, rows_each))
                for batch in with_progress(batches, Path(self.name).name, "batches"):
                    with torch.inference_mode():
                        outputs = zip(batch, compute(batch), strict=True)
                    found |= {item: [output, lengths[item] > window] for item, output in outputs}
                    self.cache.put((keys[item], found[item]) for item in batch)
        self.cuts += sum(found[item][1] for item in items)
        return [found[item][0] for item in items]

    def _lengths(self, items: Sequence[Item]) -> list[int]:
        parts = [[part for part in item if isinstance(part, str)] for item in items]
        texts = list(dict.fromkeys(text for group in parts for text in group))
        ids = self.tokenizer(texts, add_special_tokens=False)["input_ids"]
        length = dict(zip(texts, map(len, ids), strict=True))
        added = self.tokenizer.num_special_tokens_to_add(pair=len(parts[0]) > 1)
        return [added + sum(length[text] for text in group) for group in parts]

    def _batches(self, lengths: dict[Item, int], window: int, rows: int) -> Iterator[list[Item]]:
        budget = _CPU_TOKENS if self.device.name == "cpu" else _GPU_TOKENS
        ordered = sorted(lengths, key=lambda item: -lengths[item])
        start = 0
        while start < len(ordered):
            size = max(budget // (min(lengths[ordered[start]], window) * rows), 1)
            yield ordered[start : start + size]
            start += size

    def encode(self, *columns: Sequence[str], window: int, **options: Any) -> Any:
        options = {"truncation": True, "padding": True, "return_tensors": "pt"} | options
        return self.tokenizer(*map(list, columns), max_length=window, **options).to(
            self.device.name
        )
