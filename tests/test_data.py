import json
import pickle
import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support.samples import grouped_records, write_jsonl
from support.training import set_up

from fairseq_factuality.corpus.record import Span
from fairseq_factuality.data.marks import LABEL_BITS, STARTS_MARKED_WORD, token_marks
from fairseq_factuality.data.packing import pack, pack_padded, pad, unpad
from fairseq_factuality.data.selection import Limits, Needs, Selection, pools_of
from fairseq_factuality.data.store import NEGATIVE, POSITIVE, TARGET, BinarizedFolder
from fairseq_factuality.errors import InputError


def everything(split):
    pools = pools_of(split, TARGET, POSITIVE, NEGATIVE)
    return Needs(pools, second_view=True, drops_lone_pairs=True)


@given(st.lists(st.lists(st.integers(2, 99), min_size=1, max_size=6), min_size=1, max_size=5))
def test_packing_loses_nothing(rows):
    packed = pack(rows)
    padded = pad(packed["tokens"], packed["grid"], fill=1)
    assert [[token for token in row if token != 1] for row in padded.tolist()] == rows
    assert unpad(padded, packed["grid"]).equal(packed["tokens"])
    assert packed["positions"].tolist() == [i for row in rows for i in range(len(row))]
    on_the_left = torch.tensor([[1] * (6 - len(row)) + row for row in rows])
    assert pack_padded(on_the_left, 1)["positions"].equal(packed["positions"])


def test_the_folder_holds_every_summary_with_its_marks_and_scores(tiny, tmp_path):
    text = "Zoë 😀 paid £1.5m in Leeds"
    marked = {"text": text, "origin": "m", "spans": [[11, 16, "extrinsic"], [0, 3, "intrinsic"]]}
    records = [
        {
            "id": 7,
            "source": "A </s> B",
            "target": "a",
            "annotated": [marked, {"text": "c", "spans": []}],
        },
        {"source": "C", "target": "c", "negatives": ["c ", {"text": "d", "scores": {"nli": 0.5}}]},
    ]
    folder = BinarizedFolder(tiny.binarize(records, tmp_path / "data"))
    split, decode = folder.split("train"), folder.profile.subwords.decode
    assert split.ids == [7, "1"]
    assert [decode(split.article_tokens(i)) for i in range(2)] == ["A </s> B", "C"]
    assert [decode(split.summary_tokens(i)) for i in range(5)] == ["a", text, "c", "c", "d"]
    assert split.summaries["checked"].tolist() == [0, 1, 1, 0, 0]
    tokens, marks = np.array(split.summary_tokens(1)), np.array(split.summary_marks(1))
    assert decode(tokens[marks & LABEL_BITS["extrinsic"] > 0].tolist()) == "£1.5m"
    assert decode(tokens[marks & LABEL_BITS["intrinsic"] > 0].tolist()) == "Zoë"
    np.testing.assert_equal(split.scores("nli"), [np.nan] * 4 + [0.5])
    assert (
        split.description["counts"]["negatives equal to the reference or a positive, left out"] == 1
    )
    assert "tables" not in vars(pickle.loads(pickle.dumps(split)))


def test_a_span_marks_whole_words_and_their_first_subwords():
    text, offsets = "in New Haven, too", [(0, 2), (2, 6), (6, 9), (9, 12), (12, 13), (13, 17)]
    inner, first = LABEL_BITS["extrinsic"], LABEL_BITS["extrinsic"] | STARTS_MARKED_WORD
    for start, end in ((3, 12), (4, 8), (2, 12)):
        marks = token_marks(text, offsets, [Span(start, end, "extrinsic")])
        assert marks == [0, first, first, inner, 0, 0]


def test_binarize_replaces_only_its_own_output(cli, tiny, tmp_path):
    command = f"binarize --train {tiny.records} --model {tiny.imported} -o {tmp_path}/data"
    cli(f"{command} --test {tiny.records}")
    cli(command)
    assert not list(tmp_path.glob("data/test.*"))
    (tmp_path / "data" / "checkpoint.pt").write_text("precious")
    assert "checkpoint.pt" in cli(command, check=False).error
    assert (tmp_path / "data" / "checkpoint.pt").read_text() == "precious"


def test_only_the_test_split_may_lack_references(cli, tiny, tmp_path):
    path = write_jsonl(tmp_path / "bare.jsonl", [{"source": "A"}])
    rest = f"{path} --model {tiny.imported} -o {tmp_path}/data"
    assert f"{path}, line 1" in cli(f"binarize --train {rest}", check=False).error
    assert list(tmp_path.iterdir()) == [path]
    cli(f"binarize --test {rest}")


def test_a_damaged_or_newer_folder_is_refused(tiny, tmp_path):
    folder = shutil.copytree(tiny.data, tmp_path / "data")
    (folder / "train.marks.bin").write_bytes(b"")
    with pytest.raises(InputError, match="cut short"):
        BinarizedFolder(folder).split("train").article_tokens(0)
    (folder / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        BinarizedFolder(folder)


def test_groups(tiny):
    split = BinarizedFolder(tiny.data).split("train")
    selection = Selection(split, everything(split), Limits(negatives=2), seed=1)
    roles = [[role for role, _ in selection.group(article, 1)] for article in range(6)]
    t, p, n = TARGET, POSITIVE, NEGATIVE
    # Stored positives and negatives: 0+3, 1+0, 2+6, 0+1, 1+3, 2+0.
    assert roles == [[t, p, n, n], [t], [t, p, p, n, n], [t, p, n], [t, p, n, n], [t, p, p]]
    assert selection.sizes[:6].tolist() == list(map(len, roles))
    assert selection.group(0, 1)[1] == (POSITIVE, 0)  # the reference again


def test_negatives_follow_the_seed_the_epoch_and_the_origins(tiny):
    split = BinarizedFolder(tiny.data).split("train")

    def drawn(seed, epoch, origins=None):
        selection = Selection(split, everything(split), Limits(5, 2, 5, origins), seed)
        return [i for a in range(12) for role, i in selection.group(a, epoch) if role == NEGATIVE]

    assert drawn(1, 1) == drawn(1, 1)
    assert drawn(1, 2) != drawn(1, 1) != drawn(2, 1)
    origins = {split.origins[n] for n in split.summaries["origin"][drawn(1, 1, ["other"])]}
    assert origins == {"other"}


def test_batches_count_articles_as_fairseq_does_and_drop_none(tiny):
    def batches(flags, max_tokens):
        dataset = set_up(tiny, flags).dataset
        made = dataset.batch_by_size(np.argsort(dataset.lengths, kind="stable"), max_tokens)
        assert sorted(np.concatenate(made)) == list(range(12))
        return dataset, [batch.tolist() for batch in made]

    dataset, plain = batches("", 500)
    assert all(1 < len(batch) <= 500 / dataset.lengths[batch].max() for batch in plain[:-1])
    assert batches("--criterion contrastive_ce", 500)[1] == plain
    assert len(batches("", 100)[1]) == 12
    dataset, capped = batches("--criterion contrastive_ce --max-batch-summaries 8", 500)
    assert max(dataset.selection.sizes[batch].sum() for batch in capped) == 8


def test_long_articles_are_cut_and_counted(tiny, tmp_path):
    records = grouped_records(2)
    records[0]["source"] *= 3
    dataset = set_up(tiny, "", tiny.binarize(records, tmp_path / "data")).dataset
    assert dataset.articles_cut == 1
    assert len(dataset[0].article) == 160 and dataset[0].article[-1] == 2
