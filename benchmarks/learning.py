"""Sampling, training and selection against their plain forms."""

import os
import tempfile

import numpy as np
import torch
from torch.nn import functional as F

from benchmarks.timing import loaded, report, seconds
from graphfnd.active.selectors import Ask, lus_mdc
from graphfnd.active.settings import AdoseSettings
from graphfnd.detect.base import Goal
from graphfnd.detect.experiment import Experiment
from graphfnd.detect.fusion.registry import FusionSettings
from graphfnd.detect.registry import detector_class
from graphfnd.encode import resnet, transformer
from graphfnd.gnn.macro import MacroTransfer
from graphfnd.gnn.sampler import EngagementSampler
from graphfnd.gnn.settings import MmhtSettings
from graphfnd.project import workspace_of
from tests.active import loops
from tests.gnn import padded


def mmht(data, scratch):
    os.environ.setdefault("DGLBACKEND", "pytorch")
    import dgl

    graph, settings = (
        workspace_of(loaded(data, scratch, "fakenewsnet")).graph(),
        MmhtSettings(dropout=0, content_dropout=0),
    )
    rows = graph.shuffled(np.flatnonzero(graph.has_text & (graph.sharer_counts > 0)), 0)
    content, labels = torch.randn(len(graph), 64), torch.tensor(graph.labels.clip(0)).long()
    print(
        f"Building the sampler, once for all epochs: {seconds(lambda: EngagementSampler(graph, rows, settings)):.2f} s"
    )
    sampler, batches = EngagementSampler(graph, rows, settings), torch.from_numpy(rows).split(settings.batch)
    loader = sampler.loader(content, content, rows, settings.batch)

    story, user = (torch.from_numpy(ends).long() for ends in graph.shares.tocoo().coords)
    peer_graph = dgl.heterograph({("user", "shares", "story"): (user, story), ("story", "of", "user"): (story, user)})
    peer = dgl.dataloading.NeighborSampler([20, 20])
    places = torch.arange(len(rows)).split(settings.batch)
    sampling = seconds(lambda: [loader.collate_fn(part) for part in places], 3)
    report(
        "Sampling an epoch",
        sampling,
        "DGL",
        seconds(lambda: [peer.sample(peer_graph, {"story": part}) for part in batches], 3),
    )

    macro = MacroTransfer(64, 64, settings)
    optimiser = torch.optim.AdamW(macro.parameters(), fused=True)

    def step(logits, stories):
        optimiser.zero_grad()
        F.cross_entropy(logits, labels[stories]).backward()
        optimiser.step()

    def fast_epoch():
        for batch in loader:
            step(macro(batch), batch["story"].n_id)

    items, present = padded.sample(graph, rows, settings)

    def padded_epoch():
        for part, stories in zip(places, batches, strict=True):
            step(padded.forward(macro, content, stories, items[part], present[part]), stories)

    epoch = seconds(fast_epoch, 2)
    report(
        f"An MMHT epoch ({sampling / epoch:.1%} of it sampling)",
        epoch,
        "padded, already sampled",
        seconds(padded_epoch),
    )


def adose(data, scratch):
    """The peer's time is ours without the encoding, plus a step's backbone time, from five steps, for each step."""
    project, settings = loaded(data, scratch, "pheme-veracity"), AdoseSettings()
    graph = workspace_of(project).graph()
    rows = np.flatnonzero(graph.stories["image"].is_not_null().to_numpy())

    def scenario():
        experiment = Experiment("adose", settings, rows, ["lus-mdc"], 0.1, 5, 2, False)
        experiment.scenario(("ferguson", 0, ["lus-mdc"]), graph, workspace_of(project).encoders)

    with tempfile.TemporaryDirectory() as cache:
        kept, os.environ["GRAPHFND_CACHE"] = os.environ.get("GRAPHFND_CACHE", ""), cache
        cold, warm = seconds(scenario), seconds(scenario)
        os.environ["GRAPHFND_CACHE"] = kept

    batch = rows[:: len(rows) // (4 * settings.per_domain)][: 4 * settings.per_domain]
    pixels = torch.randn(len(batch), 3, 224, 224)
    tokens = transformer.tokenizer(settings.encoder)(
        [graph.texts[row] for row in batch], padding=True, return_tensors="pt"
    )
    pictures, words = resnet.pretrained(), transformer.network(settings.encoder)
    with torch.inference_mode():
        backbones = seconds(lambda: (pictures(pixels), words(**tokens)), 5)
    steps = settings.steps * (settings.first_epochs + 4 * settings.round_epochs + settings.last_epochs)
    report(
        f"An ADOSE scenario from cold ({warm:.1f} s cached)", cold, "backbones in every step", warm + steps * backbones
    )


def selection(data, scratch):
    candidates, ask = loops.made_up_candidates(100_000, width=128), Ask(200)
    picked = {}
    ours = seconds(lambda: picked.update(ours=lus_mdc(candidates, ask)), 2)
    report(
        "LUS+MDC on 100,000", ours, "draw by draw", seconds(lambda: picked.update(plain=loops.lus_mdc(candidates, ask)))
    )
    print(f"The same picks: {len(set(picked['ours'][:200]) & set(picked['plain'][:200]))} of 200")


def fusion(data, scratch):
    """Against a five-fold stack of TF-IDF, sharer vote and size. Both start from a graph in memory."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression

    project = loaded(data, scratch, "fakenewsnet")
    graph = workspace_of(project).graph()
    rows, labels = graph.labelled, graph.labels[graph.labelled]

    def sharer_vote(known, asked):
        fake, real = (graph.shares[known].T @ (graph.labels[known] == label) for label in (1, 0))
        sharers = graph.shares[asked]
        return sharers @ np.log((fake + 1) / (real + 1)) / np.maximum(sharers @ (fake + real > 0), 1)

    def stack():
        words = TfidfVectorizer(ngram_range=(1, 2), min_df=2, sublinear_tf=True).fit_transform(
            graph.texts[row] for row in rows
        )
        scores, fold = np.zeros((len(rows), 2)), np.arange(len(rows)) % 5
        for tests in (fold == number for number in range(5)):
            model = LogisticRegression(C=10, solver="liblinear").fit(words[~tests], labels[~tests])
            scores[tests] = np.c_[model.decision_function(words[tests]), sharer_vote(rows[~tests], rows[tests])]
        LogisticRegression(C=10, solver="liblinear").fit(words, labels)
        LogisticRegression().fit(np.c_[scores, np.log1p(graph.sharer_counts[rows])], labels)

    def fit():
        detector_class("fusion").fit(graph, FusionSettings(), Goal(), workspace_of(project).encoders)

    report("Training fusion, encodings cached", seconds(fit, 2), "a simple stack", seconds(stack))
