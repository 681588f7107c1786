import json
import os
from argparse import Namespace

import pytest
import torch
import transformers
from fairseq.models.bart import BARTModel, bart_large_architecture
from support.programs import fairseq
from support.samples import demo_records
from tiny_models import SPECIALS, save_tiny_bart
from torch.testing import assert_close

from fairseq_factuality.models.checkpoint import model_settings
from fairseq_factuality.models.devices import CPU
from fairseq_factuality.models.loading import load_checkpoint, load_model, load_profile
from fairseq_factuality.models.summarizer import dictionary_of
from fairseq_factuality.text.profile import Decoding


def padded_inputs(tokenizer):
    records = demo_records()[:3]
    articles, summaries = (
        tokenizer([record[key] for record in records], padding=True, return_tensors="pt").input_ids
        for key in ("source", "target")
    )
    assert articles.eq(1).any() and summaries.eq(1).any()
    return articles, torch.cat([torch.full((3, 1), 2), summaries[:, :-1]], dim=1)


@torch.no_grad()
def assert_logits_equal(ours, theirs):
    """`ours` and `theirs` are names of models. Also compares the tokenizers."""
    model, tokenizer = (
        load_model(str(ours), CPU),
        transformers.AutoTokenizer.from_pretrained(theirs),
    )
    text = "Zoë  paid £1.5m 😀\nfor it."
    profile = model.profile
    assert profile.frame_source(profile.subwords.encode([text])[0], 99) == tokenizer(text).input_ids
    articles, previous = padded_inputs(tokenizer)
    bart = transformers.AutoModelForSeq2SeqLM.from_pretrained(theirs).eval()
    expected = bart(articles, articles.ne(1), previous).logits[previous != 1]
    assert_close(model(articles, None, previous)[0][previous != 1], expected, atol=1e-4, rtol=0)


@pytest.mark.hub
@pytest.mark.parametrize(
    ("name", "flags", "rows", "decoding"),
    [
        ("facebook/bart-base", "factual_bart_base", 50265, Decoding(4, 11, 126, 1.0, 3)),
        ("facebook/bart-large-cnn", "factual_bart_large", 50264, Decoding(4, 55, 140, 2.0, 3)),
    ],
)
def test_pretrained_logits_after_import_and_export(cli, tmp_path, name, flags, rows, decoding):
    assert f"--arch {flags} --finetune" in cli(f"import-model {name} -o {tmp_path}/ours").out
    profile = load_profile(f"{tmp_path}/ours")
    assert (profile.vocabulary_size, profile.decoding, profile.target_bos) == (rows, decoding, True)
    assert profile.subwords.fingerprint == load_profile("facebook/bart-base").subwords.fingerprint
    assert_logits_equal(tmp_path / "ours", name)
    cli(f"export-model {tmp_path}/ours -o {tmp_path}/theirs")
    assert_logits_equal(tmp_path / "ours", tmp_path / "theirs")
    for weights in (tmp_path / "ours/model.pt", tmp_path / "theirs/model.safetensors"):
        weights.unlink()


def test_another_shape_imports_with_its_flags(cli, tmp_path):
    settings = {"activation_function": "relu", "scale_embedding": True, "decoder_ffn_dim": 3072}
    theirs = save_tiny_bart(tmp_path / "theirs", forced_bos=None, init_std=0.05, **settings)
    flags = cli(f"import-model {theirs} -o {tmp_path}/ours").out
    for flag in ("--activation-fn relu", "--scale-embedding", "--decoder-ffn-embed-dim 3072"):
        assert flag in flags
    assert not load_profile(f"{tmp_path}/ours").target_bos
    assert_logits_equal(tmp_path / "ours", theirs)


@pytest.mark.parametrize("bos", ["--bos", "--no-bos"])
def test_a_trained_model_exports_whole_without_its_projection(cli, trained, tmp_path, bos):
    assert any("classification_heads" in name for name in load_checkpoint(str(trained)).weights)
    cli(f"import-model {trained} {bos} -o {tmp_path}/ours")
    cli(f"export-model {trained if bos == '--bos' else tmp_path / 'ours'} -o {tmp_path}/theirs")
    assert_logits_equal(tmp_path / "ours", tmp_path / "theirs")
    ours, back = load_checkpoint(f"{tmp_path}/ours"), load_checkpoint(f"{tmp_path}/theirs")
    assert_close(back.weights, ours.weights, atol=0, rtol=0)
    assert back.profile.to_state() | {"subwords": ""} == ours.profile.to_state() | {"subwords": ""}
    assert back.profile.subwords.fingerprint == ours.profile.subwords.fingerprint


@pytest.fixture
def stock_folder(tiny, tmp_path):
    """A folder laid out as fairseq's bart.large is, written by stock fairseq's own BART."""
    checkpoint = load_checkpoint(str(tiny.imported))
    args = Namespace(**model_settings(torch.load(tiny.imported / "model.pt")["cfg"]["model"]))
    del args._name, args.scale_embedding
    vars(args).update(
        arch="bart_large", task="denoising", max_source_positions=160, max_target_positions=160
    )
    bart_large_architecture(args)
    words = dictionary_of(checkpoint.profile)
    model = BARTModel.build_model(args, Namespace(source_dictionary=words, target_dictionary=words))
    model.load_state_dict(dict(checkpoint.weights))
    weights = model.state_dict()
    for kind in ("weight", "bias"):  # as older releases stored attention
        parts = [weights.pop(f"decoder.layers.0.self_attn.{x}_proj.{kind}") for x in "qkv"]
        weights[f"decoder.layers.0.self_attn.in_proj_{kind}"] = torch.cat(parts)
    folder = tmp_path / "bart.tiny"
    folder.mkdir()
    state = {"args": args, "model": weights, "extra_state": {}, "best_loss": 0, "optimizer": None}
    torch.save(state, folder / "model.pt", _use_new_zipfile_serialization=False)
    pieces = [s for s in checkpoint.profile.symbols if s not in [*SPECIALS, "<mask>"]]
    encoder = {piece: number for number, piece in enumerate(sorted(pieces))}
    (folder / "encoder.json").write_text(json.dumps(encoder))
    (folder / "dict.txt").write_text("".join(f"{encoder[piece]} 1\n" for piece in pieces))
    merges = json.loads(checkpoint.profile.subwords.definition)["model"]["merges"]
    (folder / "vocab.bpe").write_text("#version: 0.2\n" + "".join(f"{a} {b}\n" for a, b in merges))
    return folder


def test_a_stock_folder_imports(cli, tiny, stock_folder, tmp_path):
    cli(f"import-model {stock_folder} -o {tmp_path}/ours")
    assert_logits_equal(tmp_path / "ours", tiny.transformers)
    ours, theirs = load_profile(f"{tmp_path}/ours"), load_profile(str(tiny.imported))
    assert ours.subwords.fingerprint == theirs.subwords.fingerprint


def test_a_stock_checkpoint_trains_and_decodes_without_import(tiny, stock_folder, tmp_path):
    flags = "--criterion contrastive_ce --max-update 1 --no-save --disable-validation"
    stock = tiny.train(tmp_path, f"{flags} --finetune-from-model {stock_folder}/model.pt")
    assert stock.stats()[0]["loss"] == tiny.train(tmp_path, flags).stats()[0]["loss"]
    generate = f"{tiny.data} --user-dir fairseq_factuality --task factual_summarization --beam 2"
    generate += " --min-len 1 --max-len-b 9 --lenpen 1 --no-repeat-ngram-size 0 --path"
    texts = [
        fairseq("generate", f"{generate} {f}/model.pt").lines("D")
        for f in (stock_folder, tiny.imported)
    ]
    assert len(texts[0]) == 12 and texts[0] == texts[1]


@pytest.mark.hub
def test_fairseqs_dictionary_and_gpt2_give_barts_tokenizer(tmp_path):
    from fairseq_factuality.models.gpt2_bpe import GPT2_ON_THE_HUB, subwords_beside

    bart = load_profile("facebook/bart-base").subwords
    gpt2 = transformers.AutoTokenizer.from_pretrained(GPT2_ON_THE_HUB).get_vocab()
    (tmp_path / "dict.txt").write_text("".join(f"{gpt2.get(s, s)} 1\n" for s in bart.symbols[4:-1]))
    assert subwords_beside(tmp_path / "model.pt").fingerprint == bart.fingerprint


class RunsCode:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_checkpoint_that_carries_code_is_refused(cli, tiny, tmp_path):
    torch.save({"model": RunsCode(tmp_path / "ran"), "args": None}, tmp_path / "bad.pt")
    assert "run code" in cli(f"import-model {tmp_path}/bad.pt -o {tmp_path}/o", check=False).error
    run = tiny.train(tmp_path, f"--finetune-from-model {tmp_path}/bad.pt", check=False)
    assert "run code" in run.error
    assert not (tmp_path / "ran").exists()


def test_a_model_without_its_tokenizer_is_refused(cli, tmp_path):
    folder = save_tiny_bart(tmp_path / "model")
    for path in folder.glob("tokenizer*"):
        path.unlink()
    assert "tokenizer" in cli(f"import-model {folder} -o {tmp_path}/o", check=False).error
