"""A random PEGASUS with a sentencepiece model trained here, against Transformers."""

from argparse import Namespace

import pytest
import torch
import transformers
from support.programs import PLUGIN, fairseq
from support.samples import demo_records, grouped_records, read_jsonl
from tiny_models import save_tiny_pegasus
from torch.testing import assert_close

from fairseq_factuality.models.architecture import ARCHITECTURES, Training
from fairseq_factuality.models.devices import CPU
from fairseq_factuality.models.loading import import_model, load_checkpoint, load_model
from fairseq_factuality.models.pegasus import their_ids
from fairseq_factuality.models.summarizer import Summarizer
from fairseq_factuality.tasks.devices import avoid_fp16
from fairseq_factuality.text.subwords import PAD, UNK

TEXTS = [record["source"] for record in demo_records()[:12]]


@pytest.fixture(scope="module")
def pegasus(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pegasus")
    original = save_tiny_pegasus(folder / "transformers")
    flags = import_model(str(original), folder / "imported").architecture.flags()
    made = type(tiny)(original, folder / "imported", flags, folder / "data.jsonl", folder / "data")
    made.binarize(grouped_records(), made.data)
    return made


@torch.no_grad()
def assert_equal_to_transformers(ours, theirs):
    model, tokenizer = (
        load_model(str(ours), CPU),
        transformers.AutoTokenizer.from_pretrained(theirs),
    )
    profile = model.profile
    order = torch.from_numpy(their_ids(profile.original_ids, profile.vocabulary_size))
    texts = [*TEXTS, "Zoë  paid £1.5m 😀\nfor ﬁve."]
    framed = [
        order[profile.frame_source(ids, 999)].tolist() for ids in profile.subwords.encode(texts)
    ]
    assert framed == tokenizer(texts).input_ids
    articles = tokenizer(TEXTS[:3], padding=True, return_tensors="pt")
    summaries = tokenizer(
        ["A bridge", "The striker left", "Fire"], padding=True, return_tensors="pt"
    )
    previous, real = summaries.input_ids.roll(1, dims=1), summaries.attention_mask.bool()
    previous[:, 0] = 0
    expected = transformers.AutoModelForSeq2SeqLM.from_pretrained(theirs)(
        articles.input_ids, articles.attention_mask, previous
    ).logits
    back = order.argsort()
    source = back[articles.input_ids].masked_fill(articles.attention_mask == 0, PAD)
    logits, _ = model(source, None, back[previous].masked_fill(~real, PAD))
    assert not real.all() and source.eq(PAD).any()
    assert_close(logits[real][:, back], expected[real], atol=1e-4, rtol=0)


def test_ids_and_logits_after_import_and_export(cli, pegasus, tmp_path):
    assert "--arch factual_pegasus_large" in pegasus.flags
    assert_equal_to_transformers(pegasus.imported, pegasus.transformers)
    cli(f"export-model {pegasus.imported} -o {tmp_path}/theirs")
    assert_equal_to_transformers(pegasus.imported, tmp_path / "theirs")
    ours, back = load_checkpoint(str(pegasus.imported)), load_checkpoint(f"{tmp_path}/theirs")
    assert back.fingerprint == ours.fingerprint
    assert back.profile.subwords.fingerprint == ours.profile.subwords.fingerprint


def test_it_trains_with_adafactor_and_decodes_as_transformers_does(cli, pegasus, tmp_path):
    flags = (
        "--criterion contrastive_ce --optimizer adafactor --lr 3e-3 --max-epoch 8 --autocast-bf16"
    )
    first, *_, last = pegasus.train(tmp_path, flags).stats("valid")
    assert last["loss"] < first["loss"] - 0.5
    trained = tmp_path / "checkpoint_last.pt"
    cli(f"export-model {trained} -o {tmp_path}/theirs")
    assert_equal_to_transformers(trained, tmp_path / "theirs")
    for ours, theirs in (
        (pegasus.imported / "model.pt", pegasus.transformers),
        (trained, tmp_path / "theirs"),
    ):
        tokenizer = transformers.AutoTokenizer.from_pretrained(theirs)
        inputs = tokenizer(TEXTS, padding=True, return_tensors="pt")
        ids = transformers.AutoModelForSeq2SeqLM.from_pretrained(theirs).generate(
            **inputs, num_beams=1
        )
        expected = [text.strip() for text in tokenizer.batch_decode(ids, skip_special_tokens=True)]
        cli(f"summarize {pegasus.records} --model {ours} --beam 1 -o {tmp_path}/out.jsonl")
        assert [row["summary"] for row in read_jsonl(tmp_path / "out.jsonl")] == expected
        generated = fairseq("generate", f"{pegasus.data} {PLUGIN} --path {ours} --beam 1")
        assert generated.lines("D") == expected and all(expected)


def test_special_tokens_in_text_stay_text_and_newlines_come_back(pegasus):
    subwords = load_checkpoint(str(pegasus.imported)).profile.subwords
    (ids,) = subwords.encode(["a </s> <pad> <mask_1> <mask_2> <unk_7> b"])
    assert all(id_ == UNK or not subwords.symbols[id_].startswith("<") for id_ in ids)
    assert subwords.decode(subwords.encode(["the<n>end"])[0]) == "the\nend"


def test_the_released_configuration(pegasus):
    """google/pegasus-large has 570,797,056 parameters, its two tables of positions included."""
    from dataclasses import replace

    from fairseq_factuality.models.summarizer import dictionary_of

    small = load_checkpoint(str(pegasus.imported))
    profile = replace(small.profile, vocabulary_size=96_103, positions=1024)
    with torch.device("meta"):
        large = Summarizer(
            ARCHITECTURES["factual_pegasus_large"], Training(), profile, dictionary_of(profile)
        )
    extra = sum(p.numel() for p in large.projection.parameters()) + 2 * 2 * 1024
    assert sum(p.numel() for p in large.parameters()) - extra == 570_797_056
    fresh = Summarizer(small.architecture, Training(), small.profile, dictionary_of(small.profile))
    positions = fresh.encoder.embed_positions.weight
    assert not positions.requires_grad
    assert_close(
        positions[2:], small.weights["encoder.embed_positions.weight"][2:], atol=1e-4, rtol=0
    )


@pytest.mark.parametrize("has_bf16", [True, False])
def test_fp16_is_swapped_for_a_safe_precision(monkeypatch, has_bf16):
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: has_bf16)
    args = Namespace(fp16=True, memory_efficient_fp16=False, amp=False, autocast_bf16=False)
    avoid_fp16(args)
    assert (args.fp16, args.autocast_bf16) == (False, has_bf16)


@pytest.mark.gpu
def test_fp16_flag_trains_on_a_gpu(pegasus, tmp_path):
    flags = f"{pegasus.training_flags(tmp_path)} --criterion contrastive_ce --max-epoch 2 --fp16"
    first, last = fairseq("train", flags).stats("valid")
    assert last["loss"] < first["loss"] and "loss_scale" not in last
