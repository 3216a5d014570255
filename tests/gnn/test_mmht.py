import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from torch.nn import functional as F
from torch_geometric.utils import scatter

from graphfnd import Project, story_loader
from graphfnd.detect.mmht import MmhtDetector
from graphfnd.encode.pretrained import TextModel
from graphfnd.gnn.macro import MacroTransfer
from graphfnd.gnn.microhd import Disentangler
from graphfnd.gnn.sampler import IN, OF, SHARES, EngagementSampler
from graphfnd.gnn.settings import MmhtSettings
from graphfnd.project import workspace_of
from tests.gnn import padded
from tests.helpers import QUICK, load, load_sample, sample


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    load_sample(project := Project(tmp_path_factory.mktemp("project")))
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


def test_the_written_out_gcn_is_gcnconv_on_each_historys_star(graph):
    torch.manual_seed(0)
    macro, content, rows = MacroTransfer(10, 10, MmhtSettings(width=32)), torch.randn(len(graph), 10), np.arange(30)
    torch.nn.init.normal_(macro.history_gcn.bias)
    [batch] = EngagementSampler(graph, rows, MmhtSettings(history=5)).loader(content, content, rows, len(rows))
    item, history = batch[IN].edge_index
    q, count = batch["item"].x[item], len(batch["history"].n_id)
    users = scatter(q, history, dim_size=count, reduce="mean")
    spokes = torch.stack([torch.arange(len(q)), len(q) + history])
    stock = macro.history_gcn(torch.cat([q, users]), torch.cat([spokes, spokes.flip(0)], 1))[: len(q)]
    expected = macro.history_transformer.pooled(F.leaky_relu(stock), history, count)
    torch.testing.assert_close(macro.behaviours(batch), expected)


@pytest.mark.parametrize(("variant", "sharers"), [("mmht", 2), ("mmht-sg", 1)])
def test_only_mmht_sg_drops_a_user_of_two_domains(project, encoder, variant, sharers):
    news = [{"id": id, "text": f"Story {id}", "domain": id[0]} for id in ("a1", "a2", "a3", "b1")]
    shared = {"local": ["a1", "a2"], "common": ["a1", "a3", "b1"]}
    load(project, news, [{"news_id": id, "user_id": user} for user, ids in shared.items() for id in ids])
    graph, detector = workspace_of(project).graph(), MmhtDetector(MmhtSettings(variant), TextModel(encoder, 8), [], [])
    sampler = detector.inputs(graph, graph.rows_of(["own:a1"]), workspace_of(project).encoders).sampler
    assert set(graph.stories["id"][sampler.reached]) == ({"a2", "a3", "b1"} if sharers == 2 else {"a2"})
    assert sampler.data(torch.zeros(4, 1), torch.zeros(4, 1))["sharer"].num_nodes == sharers


def test_the_public_loader_keeps_the_order_and_holds_the_real_edges(graph):
    rows, features = np.arange(60, 10, -1), np.arange(len(graph))[:, None]
    loader = story_loader(graph.labelled_only(rows[:20]), rows, features, batch_size=16, sharers=1000, history=1000)
    assert torch.cat([batch["story"].x[:, 0] for batch in loader]).tolist() == rows.tolist()
    assert torch.cat([batch["story"].y for batch in loader]).tolist() == [*graph.labels[rows[:20]], *[-1] * 30]

    shares, ids, story = sample()[1], graph.stories["id"], rows[0]
    sharers = shares.filter(news_id=ids[int(story)])["user_id"].unique()
    expected = [set(shares.filter(user_id=user)["news_id"]) - {ids[int(story)]} for user in sharers]
    for data, place in ((loader.data, story), (next(iter(loader)), 0)):
        assert data.validate()
        (sharer, of_story), (item, owner) = data[SHARES].edge_index, data[IN].edge_index
        histories = data[OF].edge_index[0][sharer[of_story == place]]
        found = [ids[data["item"].x[item[owner == history], 0].long().numpy()] for history in histories]
        assert sorted(map(sorted, found)) == sorted(map(sorted, expected))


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
