"""Sampling, training and selection against their plain forms."""

import os
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from torch.nn import functional as F

from benchmarks.timing import compare, loaded
from graphfnd.active.selectors import Ask, lus_mdc
from graphfnd.detect.base import Goal
from graphfnd.detect.fusion.registry import FusionSettings
from graphfnd.detect.registry import detector_class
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
    batches, places = torch.from_numpy(rows).split(settings.batch), torch.arange(len(rows)).split(settings.batch)

    def new_loader():
        fresh = replace(graph)  # without what an earlier sampler has worked out
        return EngagementSampler(fresh, rows, settings).loader(content, content, rows, settings.batch)

    def sample(epochs):
        loader = new_loader()
        for part in places * epochs:
            loader.collate_fn(part)

    def sample_with_dgl(epochs):
        story, user = (torch.from_numpy(ends).long() for ends in replace(graph).shares.tocoo().coords)
        edges = {("user", "shares", "story"): (user, story), ("story", "of", "user"): (story, user)}
        peer_graph, peer = dgl.heterograph(edges), dgl.dataloading.NeighborSampler([20, 20])
        for part in batches * epochs:
            peer.sample(peer_graph, {"story": part})

    for epochs in (1, settings.epochs):
        compare(
            f"Set-up and {epochs} epochs of sampling", partial(sample, epochs), "DGL", partial(sample_with_dgl, epochs)
        )

    macro, loader = MacroTransfer(64, 64, settings), new_loader()
    optimiser = torch.optim.AdamW(macro.parameters(), fused=True)
    items, present = padded.sample(graph, rows, settings)

    def step(logits, stories):
        optimiser.zero_grad()
        F.cross_entropy(logits, labels[stories]).backward()
        optimiser.step()

    def fast_epoch():
        for batch in loader:
            step(macro(batch), batch["story"].n_id)

    def padded_epoch():
        for part, stories in zip(places, batches, strict=True):
            step(padded.forward(macro, content, stories, items[part], present[part]), stories)

    compare("An epoch of MMHT's macro stage", fast_epoch, "the same, padded", padded_epoch, repeats=2)


def selection(data, scratch):
    candidates, ask = loops.made_up_candidates(100_000, width=128), Ask(200)
    picked = {}
    compare(
        "LUS+MDC on 100,000",
        lambda: picked.update(ours=lus_mdc(candidates, ask)),
        "draw by draw",
        lambda: picked.update(plain=loops.lus_mdc(candidates, ask)),
        repeats=2,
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

    compare("Training fusion, encodings cached", fit, "a simple stack", stack, repeats=2)
