import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression

from graphfnd.gnn.macro import MacroTransfer
from graphfnd.gnn.microhd import Disentangler
from graphfnd.gnn.sampler import IN, OF, SHARES, EngagementSampler
from graphfnd.gnn.settings import MmhtSettings
from graphfnd.project import workspace_of
from tests.gnn import padded
from tests.helpers import QUICK, load, load_sample


@pytest.fixture
def graph(project):
    load_sample(project)
    shares = [{"news_id": "no text", "user_id": "account-0"}, {"news_id": "one fan", "user_id": "newcomer"}]
    load(project, [{"id": "unshared", "text": "Nobody shared this"}, {"id": "one fan", "text": "One did"}], shares)
    return workspace_of(project).graph()


@pytest.mark.parametrize(("sharers", "history"), [(20, 20), (6, 3)])
def test_outputs_and_gradients_agree_with_the_padded_version(graph, sharers, history):
    settings = MmhtSettings(width=32, sharers=sharers, history=history, dropout=0, content_dropout=0)
    torch.manual_seed(0)
    macro, content = MacroTransfer(10, 10, settings).double(), torch.randn(len(graph), 10).double()
    rows = np.r_[graph.rows_of(["own:unshared", "own:no text", "own:one fan"]), 10:70]
    [batch] = EngagementSampler(graph, rows, settings).loader(content, content, rows, len(rows))
    in_batch = batch["story"].n_id.numpy()
    assert (in_batch == rows[batch["story"].input_id]).all()
    assert len(batch["history"].n_id) < len(batch["sharer"].n_id)

    fast, plain = macro(batch), padded.forward(macro, content, in_batch, *padded.sample(graph, in_batch, settings))
    torch.testing.assert_close(fast, plain)
    used = list(macro.parameters())
    torch.testing.assert_close(*(torch.autograd.grad(logits.square().sum(), used) for logits in (fast, plain)))


@pytest.mark.parametrize("pick", ["active", "random", "earliest"])
def test_no_history_holds_its_target(graph, pick):
    rows, content = np.arange(len(graph)), torch.zeros(len(graph), 1)
    for batch in EngagementSampler(graph, rows, MmhtSettings(history=4, pick=pick)).loader(content, content, rows, 50):
        item, owner = batch[IN].edge_index
        for history, story in zip(batch[OF].edge_index[0], batch[SHARES].edge_index[1], strict=True):
            assert batch["story"].n_id[story] not in batch["item"].n_id[item[owner == history]]


def test_a_fresh_probe_learns_less_from_the_irrelevant_half():
    torch.manual_seed(0)
    labels = torch.arange(1200) % 2
    x = torch.randn(1200, 16) + 1.5 * (labels[:, None] - 0.5) * (torch.arange(16) < 4)
    disentangler = Disentangler(16, 2)
    optimiser = torch.optim.Adam(disentangler.parameters(), 0.01)
    for _ in range(400):
        optimiser.zero_grad()
        disentangler.loss(disentangler(x[:600]), labels[:600]).mean().backward()
        optimiser.step()
    _, *halves = (half.detach() for half in disentangler(x))
    relevant, irrelevant = (
        LogisticRegression().fit(half[:600], labels[:600]).score(half[600:], labels[600:]) for half in halves
    )
    assert relevant > 0.85 and irrelevant < relevant - 0.1


@pytest.mark.parametrize(
    "changes",
    [{"variant": name} for name in ("mmht-m", "mmht-sg", "microhd", "microhd-v", "microhd-d")]
    + [{"fine_tune": True, "members": 2}],
    ids=str,
)
def test_a_variant_learns_and_is_restored(project, changes):
    load_sample(project)
    figures = project.train("mmht", holdout=0.3, settings=QUICK["mmht"] | changes).figures
    held_out = figures[figures.split == "holdout"].iloc[0]
    assert held_out.auc > 0.6
    scores = project.detect().set_index("id").p_fake
    graph = workspace_of(project).graph()
    rows = graph.rows_of(workspace_of(project).models.get().card.held_out)
    assert ((scores[graph.stories["id"][rows].to_list()] > 0.5) == graph.labels[rows]).mean() == pytest.approx(
        held_out.accuracy
    )
