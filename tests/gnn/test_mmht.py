from types import SimpleNamespace

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch.nn import functional as F
from torch_geometric.utils import scatter

from graphfnd import Project, story_loader
from graphfnd.detect.mmht import MmhtDetector
from graphfnd.encode.pretrained import TextModel
from graphfnd.gnn.macro import MacroTransfer
from graphfnd.gnn.microhd import Content
from graphfnd.gnn.mmht import Inputs, Mmht
from graphfnd.gnn.sampler import IN, OF, SHARES, EngagementSampler
from graphfnd.gnn.sentences import Sentences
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


@pytest.fixture(scope="module")
def as_shipped():
    """MicroHD with the default settings, on sentences in which a style means fake in one domain and real in the other.
    Of 1,000 stories, the last 600 are unseen."""
    random = np.random.default_rng(0)
    labels, domains = np.arange(1000) % 2, (random.random(1000) < 0.3).astype(int)
    vectors = random.normal(size=(1000, 2, 24)).astype(np.float32)
    for place, feature in enumerate((labels, domains, labels ^ domains)):
        vectors[..., 4 * place : 4 * place + 4] += (0.4, 1, 1.2)[place] * feature[:, None, None]
    sentences = Sentences(torch.from_numpy(vectors).flatten(0, 1), torch.arange(2000).view(-1, 2))
    inputs = Inputs(sentences, np.array(["large", "small"])[domains], None, np.arange(1000))
    torch.manual_seed(0)
    network = Mmht(24, 2, ["large", "small"], MmhtSettings("microhd"))
    network.fit(SimpleNamespace(labels=labels, domains=inputs.domains), inputs, np.arange(350), np.arange(350, 400))
    given = Content(network.sentence_scale(torch.from_numpy(vectors)), torch.ones(1000, 2) > 0, torch.tensor(domains))
    with torch.no_grad():
        content, *splits = network.micro(given)
        return network.micro.classifier(content).argmax(1).numpy(), splits, (labels, domains)


@pytest.mark.parametrize("number", [0, 1], ids=["veracity", "domain"])
def test_a_fresh_probe_learns_less_from_the_irrelevant_half(as_shipped, number):
    (_, *halves), classes = as_shipped[1][number], as_shipped[2][number]
    probe = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000, class_weight="balanced"))
    relevant, irrelevant = (
        balanced_accuracy_score(classes[700:], probe.fit(half[400:700], classes[400:700]).predict(half[700:]))
        for half in halves
    )
    assert relevant > 0.85 and irrelevant < relevant - 0.15


def test_a_small_domain_keeps_its_own_reading_of_a_style(as_shipped):
    guesses, _, (labels, domains) = as_shipped
    assert (guesses == labels)[400:][domains[400:] == 1].mean() > 0.85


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
