"""Which files an encoder's name stands for, and which are refused."""

import hashlib
import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from graphfnd import Project
from graphfnd.encode import hub, transformer
from graphfnd.encode.encoders import Encoders
from graphfnd.encode.pretrained import TextModel
from graphfnd.errors import ModelError
from graphfnd.place import Place
from tests.helpers import assert_refused, load, load_sample, write

TEXTS = ["the storm came", "no newspaper dares to print it"]


@pytest.fixture
def folder(encoder, tmp_path):
    return Path(shutil.copytree(encoder, tmp_path / "encoder"))


def vectors(name, texts=TEXTS):
    return Encoders(Place(".")).texts(texts, TextModel(str(name), 64))


def edit_weights(folder, edit):
    save_file(dict(edit(*pair) for pair in load_file(folder / "model.safetensors").items()), folder / "new")
    (folder / "new").replace(folder / "model.safetensors")


def with_modules(folder, pooling, *more):
    names = ["Transformer", "Pooling", *more]
    modules = [{"type": f"sentence_transformers.models.{name}", "path": f"{n}_{name}"} for n, name in enumerate(names)]
    write(folder / "modules.json", modules)
    write(folder / "1_Pooling/config.json", pooling)


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda states: states[0]),
        ({"pooling_mode_max_tokens": True}, lambda states: states.max(0)),
        ({"pooling_mode": "lasttoken"}, lambda states: states[-1]),
    ],
)
def test_a_model_is_pooled_as_it_says_unless_told_otherwise(folder, config, pool):
    tokens = transformers.AutoTokenizer.from_pretrained(folder)(TEXTS[0], return_tensors="pt")
    states = transformers.AutoModel.from_pretrained(folder)(**tokens).last_hidden_state[0].detach().numpy()
    with_modules(folder, config, "Normalize")
    np.testing.assert_allclose(vectors(folder)[0], pool(states), atol=0.05)
    np.testing.assert_allclose(vectors(f"{folder}#mean")[0], states.mean(0), atol=0.05)


def test_of_t5_the_encoder_is_used(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    config = transformers.T5Config(vocab_size=len(tokenizer), d_model=8, d_kv=4, d_ff=8, num_layers=1, num_heads=1)
    (whole := transformers.T5Model(config).eval()).save_pretrained(folder)
    states = whole.encoder(tokenizer(TEXTS[0], return_tensors="pt").input_ids).last_hidden_state
    np.testing.assert_allclose(vectors(folder)[0], states[0].mean(0).detach(), atol=0.05)


def as_clip(folder):
    shape = {"hidden_size": 4, "intermediate_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1}
    transformers.CLIPModel(transformers.CLIPConfig(text_config=shape, vision_config=shape)).save_pretrained(folder)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda folder: edit_weights(folder, lambda key, value: (f"other.{key}", value)), "weights are missing"),
        (lambda folder: [file.unlink() for file in folder.glob("tokenizer*")], "no tokenizer"),
        (lambda folder: (folder / "tokenizer.json").unlink(), "no vocabulary"),
        (lambda folder: (folder / "model.safetensors").rename(folder / "pytorch_model.bin"), "no safetensors"),
        (lambda folder: write(folder / "model.safetensors", "cut off"), "Cannot use"),
        (lambda folder: with_modules(folder, {"pooling_mode": "mean"}, "Dense"), "Dense layer"),
        (lambda folder: with_modules(folder, {"pooling_mode": "weightedmean"}), "pooling"),
        (as_clip, "clip model"),
        (shutil.rmtree, "no encoder folder"),
    ],
)
def test_an_encoder_that_would_mean_nothing_is_refused_in_one_line(folder, spoil, reason):
    spoil(folder)
    with pytest.raises(ModelError, match=reason) as refusal:
        vectors(folder)
    assert "\n" not in str(refusal.value) and "--encoder" in str(refusal.value)


def test_a_model_finds_its_folder_from_anywhere_and_notices_a_change(folder, tmp_path, cli, monkeypatch):
    write(tmp_path / "old/graphfnd.toml", "encoder = 'own'\n")
    folder.rename(tmp_path / "old/own")
    load_sample(project := Project(tmp_path / "old"))
    project.train(settings={"experts": "meaning"})
    before = project.detect().p_fake.tolist()

    monkeypatch.chdir("/")
    project = Project((tmp_path / "old").rename(tmp_path / "moved"))
    assert project.detect().p_fake.tolist() == before
    edit_weights(project.folder / "own", lambda key, value: (key, -value))
    load(project, [{"id": "new", "text": "Words"}])
    assert_refused(cli(project, "detect"), "has changed", "graphfnd train")


@pytest.fixture
def own_hub(folder, tmp_path, monkeypatch):
    """A hub on loopback, with a cache of its own. `push` makes the folder's files its latest commit."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            parts = self.path.partition("?")[0].split("/")
            commit = next((part for part in parts if part in commits), list(commits)[-1])
            files = commits[commit]
            if "resolve" in parts:
                body = files[self.path.partition(f"{commit}/")[2]]
            elif "tree" in parts:
                listed = [{"type": "file", "path": name, "size": len(files[name]), "oid": name} for name in files]
                body = json.dumps(listed).encode()
            else:
                body = json.dumps({"id": "a/b", "sha": commit, "siblings": [{"rfilename": name} for name in files]})
                body = body.encode()
            self.send_response(503 if server.is_down else 200)
            for header in {"X-Repo-Commit": commit, "ETag": hashlib.sha1(body).hexdigest()}.items():
                self.send_header(*header)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(body)

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    def push():
        files = {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*.*")}
        commits[f"{len(commits):040}"] = files
        hub._found.clear()  # as in a new process

    server, commits = ThreadingHTTPServer(("127.0.0.1", 0), Handler), {}
    server.asked, server.push, server.is_down = [], push, False
    address = f"http://127.0.0.1:{server.server_port}"
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    changes = {"ENDPOINT": address, "HUGGINGFACE_CO_URL_TEMPLATE": template, "HF_HUB_CACHE": str(tmp_path / "hub")}
    for name, value in (changes | {"HF_HUB_DISABLE_TELEMETRY": True}).items():
        monkeypatch.setattr(huggingface_hub.constants, name, value)
    monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", address)
    monkeypatch.setattr(hub, "_found", {})
    monkeypatch.setenv("GRAPHFND_CACHE", str(tmp_path / "vectors"))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_push_to_the_hub_changes_no_pinned_vector_and_the_cache_needs_no_network(own_hub, folder, tmp_path):
    with_modules(folder, {"pooling_mode": "cls"})
    own_hub.push()
    first, pinned = vectors(folder), TextModel("a/b", 64).pinned.name
    assert pinned == f"a/b@{0:040}#cls" and (vectors("a/b", TEXTS[:1]) == first[:1]).all()

    edit_weights(folder, lambda key, value: (key, value + torch.randn_like(value)))
    own_hub.push()
    assert (vectors("a/b@main") == vectors(folder)).all() and (vectors(folder) != first).any()
    shutil.rmtree(tmp_path / f"hub/models--a--b/snapshots/{0:040}")
    transformer._ready.clear()
    assert (vectors(pinned) == first).all()

    own_hub.push()
    own_hub.asked.clear()
    own_hub.is_down = True
    assert vectors("a/b", ["new"]).any() and vectors(pinned, ["new"]).any() and not own_hub.asked
    with pytest.raises(ModelError, match="Check the name and the connection"):
        vectors("a/other")


def test_pickled_weights_on_the_hub_are_refused_unfetched(own_hub, folder):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    own_hub.push()
    with pytest.raises(ModelError, match="no safetensors"):
        vectors("a/b")
    assert own_hub.asked == ["/api/models/a/b"]
