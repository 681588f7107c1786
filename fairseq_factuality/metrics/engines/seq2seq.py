"""Text to text: writing questions and answers, and the probabilities of given outputs."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .base import Engine, Item


class Written(NamedTuple):
    texts: list[str]  # the best first
    watched: float  # the probability that it starts as the watched word does


class Seq2Seq(Engine):
    auto_class = "AutoModelForSeq2SeqLM"

    def _first_token(self, word: str) -> int:
        ids = self.tokenizer(word, add_special_tokens=False)["input_ids"]
        return next(id_ for id_ in ids if self.tokenizer.decode([id_]).strip())

    def write(
        self, prompts: Sequence[str], *, most: int, beams: int = 1, watch: str | None = None
    ) -> list[Written]:
        window = self.window()
        search = {"num_return_sequences": beams, "early_stopping": True, "no_repeat_ngram_size": 3}

        def compute(batch: list[Item]) -> list[Any]:
            output = self.model.generate(
                **self.encode([prompt for (prompt,) in batch], window=window),
                **(search if beams > 1 else {}),
                num_beams=beams,
                do_sample=False,
                max_new_tokens=most,
                return_dict_in_generate=True,
                output_logits=watch is not None,
            )
            texts = self.tokenizer.batch_decode(output.sequences, skip_special_tokens=True)
            watched = [0.0] * len(texts)
            if watch:
                watched = output.logits[0].float().softmax(1)[:, self._first_token(watch)].tolist()
            return [
                [[text.strip() for text in texts[row : row + beams]], watched[row]]
                for row in range(0, len(texts), beams)
            ]

        task, items = ["write", most, beams, watch], [(prompt,) for prompt in prompts]
        found = self.run(task, items, compute, window=window, rows_each=(beams + 1) // 2)
        return [Written(*output) for output in found]

    def choose(
        self, prompts: Sequence[str], no: str | int, yes: str | int, *, window: int = 512
    ) -> list[float]:
        """The probability of `yes` against `no` as the first token. Each is a word or an id."""
        import torch

        def compute(batch: list[Item]) -> list[float]:
            inputs = self.encode([prompt for (prompt,) in batch], window=self.window(window))
            start = torch.full_like(inputs["input_ids"][:, :1], self.config.decoder_start_token_id)
            ids = [self._first_token(word) if isinstance(word, str) else word for word in (no, yes)]
            logits = self.model(**inputs, decoder_input_ids=start, use_cache=False).logits[:, 0]
            return logits[:, ids].float().softmax(dim=1)[:, 1].tolist()

        items = [(prompt,) for prompt in prompts]
        return self.run(["choose", no, yes], items, compute, window=self.window(window))

    def mean_log_probs(
        self, prompts: Sequence[tuple[str, tuple[str, ...]]], *, window: int
    ) -> list[list[float]]:
        """For each of a prompt's outputs. The prompt is encoded once."""
        window = self.window(window)

        def one(prompt: str, outputs: tuple[str, ...]) -> list[float]:
            states = self.model.get_encoder()(**self.encode([prompt], window=window))[0]
            target = self.encode(outputs, window=window)
            logits = self.model(
                encoder_outputs=(states.expand(len(outputs), -1, -1),),
                labels=target["input_ids"],
                use_cache=False,
            ).logits
            log_probs = logits.float().log_softmax(2).gather(2, target["input_ids"][..., None])
            real = target["attention_mask"]
            return ((log_probs[..., 0] * real).sum(dim=1) / real.sum(dim=1)).tolist()

        return self.run(
            "force", prompts, lambda batch: [one(*item) for item in batch], window=window
        )
