"""The packed forward pass and `contrastive_ce`, against plain computations."""

from itertools import permutations

import pytest
import torch
import torch.nn.functional as F
import transformers
from fairseq.criterions.label_smoothed_cross_entropy import label_smoothed_nll_loss
from fairseq.optim.adam import Adam
from support.training import set_up
from torch.testing import assert_close

from fairseq_factuality.data.store import NEGATIVE
from fairseq_factuality.models import memories
from fairseq_factuality.tasks.fused_adam import FusedAdam

CONTRASTIVE = "--criterion contrastive_ce --label-smoothing 0.1"


def plain_article_loss(bart, projection, group, weight, tau):
    """Transformers' BART, given one summary at a time. Returns the loss and its token count."""
    vectors = []
    for member in group.members:
        inputs = torch.tensor([group.article]), None, torch.tensor([[2, *member.tokens[:-1]]])
        states = bart.model(*inputs, use_cache=False).last_hidden_state[0]
        hidden = F.linear(states, projection.dense.weight, projection.dense.bias).tanh()
        vectors.append(F.linear(hidden, *projection.out_proj.parameters())[:-1].mean(dim=0))
        if member is group.members[0]:
            targets = torch.tensor(member.tokens)
            loss, _ = label_smoothed_nll_loss(bart.lm_head(states).log_softmax(-1), targets, 0.1)
    positives = [i for i, member in enumerate(group.members) if member.role != NEGATIVE]
    terms = []
    for i, j in permutations(positives, 2):
        e = [(F.cosine_similarity(vectors[i], other, dim=0) / tau).exp() for other in vectors]
        terms.append(-(e[j] / (sum(e) - e[i])).log())
    return loss + weight * len(targets) * sum(terms) / max(len(terms), 1), len(targets)


@pytest.mark.parametrize("equal", [False, True])
def test_loss_and_gradients_equal_one_summary_at_a_time(tiny, equal):
    flags = (
        "--contrastive-weight 2 --contrastive-temperature 0.5" + " --article-weight equal" * equal
    )
    setup = set_up(tiny, f"{CONTRASTIVE} {flags}")
    for parameter in setup.model.projection.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    loss, size, _ = setup.criterion(setup.model, setup.batch())
    ours = setup.gradients(loss / size)

    bart = transformers.BartForConditionalGeneration.from_pretrained(tiny.transformers).eval()
    articles = [
        plain_article_loss(bart, setup.model.projection, setup.dataset[i], 2, 0.5)
        for i in range(12)
    ]
    if equal:
        plain = sum(total / tokens for total, tokens in articles) / 12
    else:
        plain = sum(total for total, _ in articles) / sum(tokens for _, tokens in articles)
    plain.backward()
    parameters = dict(setup.model.named_parameters()) | dict(
        bart.model.named_parameters(remove_duplicate=False)
    )
    assert_close(loss / size, plain)
    assert_close(ours, {name: parameters[name].grad for name in ours}, atol=2e-5, rtol=1e-4)


def test_weight_zero_is_stock_cross_entropy(tiny):
    results = []
    for criterion in ("contrastive_ce --contrastive-weight 0", "label_smoothed_cross_entropy"):
        setup = set_up(tiny, f"--label-smoothing 0.1 --criterion {criterion}")
        loss, size, log = setup.criterion(setup.model, setup.batch())
        results.append((size, loss / size, log["nll_loss"] / size, setup.gradients(loss / size)))
    assert_close(*results)
    assert not any("classification_heads" in name for name in results[0][-1])


def test_recomputed_activations_give_the_same_gradients_from_less_memory(tiny):
    results = []
    for flag in ("", "--checkpoint-activations"):
        setup, saved = (
            set_up(tiny, f"{CONTRASTIVE} --dropout 0.1 --attention-dropout 0.1 {flag}"),
            [],
        )

        def keep(tensor, saved=saved):
            saved.append(tensor.numel())
            return tensor

        with torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
            loss, _, _ = setup.criterion(setup.model, setup.batch())
        results.append((setup.gradients(loss), sum(saved)))
    (plain, whole), (recomputed, less) = results
    assert_close(recomputed, plain)
    assert less < whole / 4


def test_linear_layers_see_no_padding_and_each_article_once(tiny):
    setup = set_up(tiny, CONTRASTIVE)
    groups, rows = [setup.dataset[i] for i in range(12)], {}
    layer = setup.model.decoder.layers[0]
    watched = {"encoder": setup.model.encoder.layers[0].fc1, "keys": layer.encoder_attn.k_proj}
    for name, module in (watched | {"decoder": layer.fc1}).items():
        module.register_forward_hook(lambda _, __, out, name=name: rows.update({name: len(out)}))
    setup.model.register_forward_hook(lambda _, __, out: rows.update(logits=len(out[0])))
    setup.criterion(setup.model, setup.batch())
    assert rows == {
        **dict.fromkeys(watched, sum(len(group.article) for group in groups)),
        "decoder": sum(len(member.tokens) for group in groups for member in group.members),
        "logits": sum(len(group.members[0].tokens) for group in groups),
    }


@pytest.mark.parametrize("long_article", [1, 1000])
def test_incremental_decoding_equals_the_packed_pass(tiny, monkeypatch, long_article):
    monkeypatch.setattr(memories, "_LONG_ARTICLE", long_article)
    monkeypatch.setattr(memories, "_FIRST_STEPS", 2)
    setup = set_up(tiny, "")
    model, inputs, beam = setup.model.eval(), setup.batch([0, 1, 2])["net_input"], 2
    torch.manual_seed(0)
    tokens = torch.randint(4, 600, (3 * beam, 7))
    article = torch.arange(3).repeat_interleave(beam)
    encoded, state = model.encoder(inputs["src_tokens"]), {}
    for step in range(7):
        if step in (3, 5):  # beams change places, and then the middle article finishes
            order = torch.tensor([1, 0, 2, 2, 5, 4] if step == 3 else [0, 1, 5, 5])
            model.decoder.reorder_incremental_state_scripting(state, order)
            tokens, article = tokens[order], article[order]
        logits, _ = model.decoder(tokens[:, : step + 1], encoded, state)
        whole, _ = model(inputs["src_tokens"][article], None, tokens[:, : step + 1])
        assert_close(logits[:, 0], whole[:, -1], atol=1e-4, rtol=1e-4)


def test_fused_adam_equals_fairseqs():
    results = []
    for kind in (Adam, FusedAdam):
        torch.manual_seed(0)
        parameters = [torch.nn.Parameter(torch.randn(50)) for _ in range(2)]
        optimizer = kind(parameters, lr=0.1, betas=(0.9, 0.98), eps=1e-2, weight_decay=0.1)
        for step in range(5):
            parameters[0].grad = torch.randn(50) / 30
            parameters[1].grad = torch.randn(50) if step % 2 else None
            optimizer.step()
        results.append((parameters, optimizer.state_dict()["state"]))
    assert_close(*results)
