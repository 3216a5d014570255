"""The frozen backbones against their usual use. Neither side has a cache, and both are warmed up."""

import numpy as np
import torch
from PIL import Image
from torchvision import transforms

from benchmarks.timing import loaded, report, seconds
from graphfnd.encode import resnet, transformer
from graphfnd.encode.pretrained import DEFAULT_TEXT_MODEL, TextModel
from graphfnd.encode.sentences import first_sentences
from graphfnd.project import workspace_of


def text(data, scratch):
    from sentence_transformers import SentenceTransformer

    texts = workspace_of(loaded(data, scratch, "fakenewsnet")).graph().texts[::60]
    sentences = list(dict.fromkeys(sentence for text in texts for sentence in first_sentences(text, 16)))
    model, peer = TextModel(DEFAULT_TEXT_MODEL, 64), SentenceTransformer(DEFAULT_TEXT_MODEL, device="cpu")
    peer.max_seq_length = model.max_tokens
    _agreement(transformer.encode(sentences[:200], model, "cpu"), peer.encode(sentences[:200]))
    ours = seconds(lambda: transformer.encode(sentences, model, "cpu"), 2)
    report(
        f"Encoding {len(sentences)} sentences", ours, "sentence-transformers", seconds(lambda: peer.encode(sentences))
    )


def images(data, scratch):
    paths, network = sorted((data / "pheme-images/images").iterdir())[:192], resnet.pretrained()
    prepare = transforms.Compose(
        [
            transforms.Resize(235, transforms.InterpolationMode.BICUBIC),
            transforms.CenterCrop(224),
            transforms.ToTensor(),
            transforms.Normalize(resnet.MEAN, resnet.DEVIATION),
        ]
    )

    @torch.inference_mode()
    def eager(paths):
        pixels = torch.stack([prepare(Image.open(path).convert("RGB")) for path in paths])
        return torch.cat([network(batch) for batch in pixels.split(32)]).numpy()

    _agreement(resnet.encode(paths[:32], "cpu"), eager(paths[:32]))
    report(
        f"Encoding {len(paths)} pictures",
        seconds(lambda: resnet.encode(paths, "cpu"), 2),
        "torchvision",
        seconds(lambda: eager(paths)),
    )


def _agreement(ours, theirs):
    cosines = (ours * theirs).sum(1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
    print(f"Cosine to the peer's vectors: mean {cosines.mean():.4f}, least {cosines.min():.4f}")
