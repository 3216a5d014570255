"""The frozen backbones against their usual use. Both sides have the same threads and number format, no cache, and a
warm-up."""

import json
import os
import subprocess
import sys
from itertools import product
from unittest import mock

import numpy as np
import torch
from PIL import Image
from torchvision import transforms

from benchmarks.timing import compare, loaded
from graphfnd.encode import resnet, transformer
from graphfnd.encode.frozen import fastest_format
from graphfnd.encode.pretrained import DEFAULT_TEXT_MODEL, TextModel
from graphfnd.encode.sentences import first_sentences
from graphfnd.project import workspace_of

AVX2 = {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"}


def text(data, scratch):
    texts = workspace_of(loaded(data, scratch, "fakenewsnet")).graph().texts[::60]
    sentences = list(dict.fromkeys(sentence for text in texts for sentence in first_sentences(text, 16)))
    for limits in ({}, AVX2):  # The libraries read them once, when they start.
        command = [sys.executable, "-m", "benchmarks.encoding"]
        subprocess.run(command, input=json.dumps(sentences), text=True, env=os.environ | limits, check=True)


def _compare_texts(sentences):
    from sentence_transformers import SentenceTransformer

    dtype = fastest_format(torch.device("cpu"))
    model, peer = TextModel(DEFAULT_TEXT_MODEL, 64), SentenceTransformer(DEFAULT_TEXT_MODEL, device="cpu").to(dtype)
    peer.max_seq_length = model.max_tokens
    _agreement(transformer.encode(sentences[:200], model, "cpu"), peer.encode(sentences[:200]))
    compare(
        f"Encoding {len(sentences)} sentences with {torch.backends.cpu.get_cpu_capability()}",
        lambda: transformer.encode(sentences, model, "cpu"),
        f"sentence-transformers in {dtype}",
        lambda: peer.encode(sentences),
        repeats=2,
    )


def integers(data, scratch):
    """The default detector on the same folds, with the text encoder in 8-bit integers and without."""
    for name, is_on in product(("fakenewsnet-2017", "weibo-ced"), (True, False)):
        transformer.unload()
        with (
            mock.patch.object(transformer, "integers_are_faster", return_value=is_on),
            mock.patch.object(transformer, "fastest_format", return_value=torch.float32),
            mock.patch.dict(os.environ, GRAPHFND_CACHE=str(scratch / f"integers-{is_on}")),
        ):
            for experts in ({}, {"experts": "meaning+nearest"}):
                found = loaded(data, scratch, name).evaluate(protocol="random", having=["text"], settings=experts)
                own = found.figures.query("model == 'fusion'").set_index("domain").macro_f1.round(3).to_dict()
                print(f"{name}, {'int8' if is_on else 'float32'}, {experts or 'all experts'}: {own}", flush=True)


def images(data, scratch):
    paths, dtype = sorted((data / "pheme-images/images").iterdir())[:192], fastest_format(torch.device("cpu"))
    network = resnet.pretrained().to(dtype, memory_format=torch.channels_last)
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
        batches = pixels.to(dtype, memory_format=torch.channels_last).split(8)
        return torch.cat([network(batch) for batch in batches]).float().numpy()

    _agreement(resnet.encode(paths[:32], "cpu"), eager(paths[:32]))
    compare(
        f"Encoding {len(paths)} pictures",
        lambda: resnet.encode(paths, "cpu"),
        f"torchvision in {dtype}",
        lambda: eager(paths),
    )


def _agreement(ours, theirs):
    cosines = (ours * theirs).sum(1) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
    print(f"Cosine to the peer's vectors: mean {cosines.mean():.4f}, least {cosines.min():.4f}")


if __name__ == "__main__":
    _compare_texts(json.load(sys.stdin))
