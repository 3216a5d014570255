import numpy as np
import polars as pl
import pytest
import torch
from scipy.spatial.distance import jensenshannon

from graphfnd.active.inputs import Posts
from graphfnd.active.mefn import Mefn, TextCNN, contrastive_loss, disagreement
from graphfnd.active.settings import AdoseSettings
from graphfnd.neural import reverse_gradient
from tests.helpers import QUICK, load, load_sample, picture


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def posts(has_picture):
    count = len(has_picture)
    return Posts(
        torch.randn(count, 6), torch.randn(count, 9), torch.ones(count, dtype=torch.bool), torch.tensor(has_picture)
    )


def test_fusion_is_the_product_of_the_experts_that_apply():
    opinions = Mefn(6, 9, 2, AdoseSettings(width=8)).eval()(posts([True, False]))
    product = opinions.log_p[:, 0].exp().prod(0)
    torch.testing.assert_close(opinions.fused.exp(), torch.stack([product / product.sum(), opinions.log_p[0, 1].exp()]))


def test_without_mefn_the_cross_modal_expert_decides_alone():
    opinions = Mefn(6, 9, 2, AdoseSettings(width=8, variant="no-mefn")).eval()(posts([True]))
    torch.testing.assert_close(opinions.fused, opinions.log_p[2])


@pytest.mark.parametrize("has_picture", [[True] * 8, [True, False] * 4, [False] * 8])
def test_every_part_gets_a_finite_gradient(has_picture):
    network = Mefn(6, 9, 2, AdoseSettings(width=8, dropout=0))
    network.loss(posts(has_picture), torch.tensor([0, 0, 1, 1, 0, 0, -1, -1]), torch.arange(8) // 4).backward()
    assert all(
        weight.grad.isfinite().all() and (weight.grad.any() or not any(has_picture)) for weight in network.parameters()
    )


def test_the_contrastive_loss_is_eq_7_and_has_a_gradient_on_centred_pictures():
    x_t, x_v, pooled = torch.randn(6, 4, requires_grad=True), torch.randn(6, 4), torch.rand(6, 30)
    real, centred = torch.tensor([True, False] * 3), pooled - pooled.mean(0)
    plain = []
    for i in (0, 2, 4):
        weights = [max(0, 0.5 - (torch.cosine_similarity(centred[i], centred[j], 0) + 1) / 2) for j in range(6)]
        scores = [torch.exp(x_t[i] @ x_v[j] / 0.5) for j in range(6)]
        plain.append(-torch.log(scores[i] / (scores[i] + sum(scores[j] * weights[j] for j in range(6) if j != i))))
    loss = contrastive_loss(x_t, x_v, centred, real, 0.5, 0.5)
    torch.testing.assert_close(loss, sum(plain) / 3)
    assert torch.autograd.grad(loss, x_t)[0].abs().max() > 1e-3
    assert contrastive_loss(x_t, x_v, pooled, real, 0.5, 0.5).abs() < 1e-6


def test_negotiation_is_the_jensen_shannon_divergence():
    p = torch.randn(3, 5, 2).softmax(-1)
    plain = [(jensenshannon(p[0, i], p[2, i]) ** 2 + jensenshannon(p[1, i], p[2, i]) ** 2) / 2 for i in range(5)]
    np.testing.assert_allclose(disagreement(p.log()), plain, atol=1e-6)


def test_the_loss_is_eq_21_on_a_worked_example():
    """Each head ignores its input, so every term can be worked out by hand."""
    weights = {"experts_weight": 0.5, "adversary_weight": 0.2, "contrast_weight": 0.3, "negotiation_weight": 0.7}
    network = Mefn(6, 2, 2, AdoseSettings(width=2, **weights)).eval()
    text, shown, cross = [0.8, 0.2], [0.4, 0.6], [0.7, 0.3]
    outputs = [*np.log([text, shown, cross, [0.5, 0.5], [0.25, 0.75]]), [1, 0], [0.6, 0.8]]
    for head, output in zip([*network.experts, *network.discriminators, *network.aligners], outputs, strict=True):
        head[-1].weight.data.zero_()
        head[-1].bias.data = torch.tensor(output, dtype=torch.float32)
    # A real, a fake and an unlabelled post. The first one's picture has cosines -1 and 0 with the others'.
    pictures, everyone = torch.tensor([[1.0, 0], [-1, 0], [0, 1]]), torch.ones(3, dtype=torch.bool)
    batch = Posts(torch.randn(3, 6), pictures, everyone, everyone)

    real, fake = 0.8 * 0.4 * 0.7, 0.2 * 0.6 * 0.3
    fusion = -(np.log(real / (real + fake)) + np.log(fake / (real + fake))) / 2
    experts = -(np.log(real) + np.log(fake)) / 2
    adversaries = -np.log(0.5) - (2 * np.log(0.25) + np.log(0.75)) / 3
    contrast = np.log(1 + 0.5 + 0)
    negotiation = (jensenshannon(text, cross) ** 2 + jensenshannon(shown, cross) ** 2) / 2
    assert network.loss(batch, torch.tensor([0, 1, -1]), torch.tensor([0, 0, 1])).item() == pytest.approx(
        fusion + 0.5 * experts + 0.2 * adversaries + 0.3 * contrast + 0.7 * negotiation, abs=1e-5
    )


def test_the_gradient_is_reversed():
    x = torch.tensor(3.0, requires_grad=True)
    y = reverse_gradient(x) ** 2
    assert (y.item(), torch.autograd.grad(y, x)[0].item()) == (9, -6)


def test_padding_does_not_reach_the_text_cnn():
    network, tokens = TextCNN(5), torch.randn(1, 2, 5)
    torch.testing.assert_close(network(tokens), network(torch.cat([tokens, torch.zeros(1, 7, 5)], 1)))


def test_the_papers_preset_trains(project, encoder):
    load_sample(project)
    report = project.train("adose", preset="paper", holdout=0.3, settings=QUICK["adose"] | {"encoder": encoder})
    assert report.figures.query("split == 'holdout'").auc.iloc[0] > 0.7


@pytest.mark.parametrize("model", ["adose", "fusion"])
def test_pictures_alone_can_carry_the_label(project, tmp_path, model):
    def story(number):
        image = picture(tmp_path / f"{number}.jpg", number, (150, 0, 0) if number % 2 else (0, 0, 150))
        return {"id": str(number), "label": ["real", "fake"][number % 2] if number < 40 else None, "image": str(image)}

    load(project, pl.DataFrame([story(number) for number in range(48)]).with_columns(text=pl.lit(None, pl.String)))
    project.train(model, settings=QUICK[model])
    assert [int(id) % 2 for id in project.detect().id] == [1] * 4 + [0] * 4
